/** What hosts and models' APIs do to a server's tools. */
import { isVisibleTo } from '@shared/apps'
import {
  type Finding,
  HOST_EFFECTS,
  HOST_NAMES,
  type HostEffect,
  type HostEffectKind,
  type HostName,
  HOSTS,
  type HostTable,
  type HostVerdict,
  type Severity,
} from '@shared/checks'
import { oneLine } from '@shared/format'
import { MAX_JSON_DEPTH } from '@shared/limits'
import type { Tool } from '../session-state'
import { CLAUDE_CODE } from './claude-code'
import { CODEX } from './codex'
import { CURSOR, VSCODE } from './editors'
import { GEMINI_CLI } from './gemini-cli'
import type { HostTool, Limit } from './host'
import { ANTHROPIC, OPENAI } from './model-apis'
import { isSchema, type Schema } from './schema-walk'

const LIMITS: Record<HostName, Limit[]> = {
  'claude-code': CLAUDE_CODE,
  codex: CODEX,
  'gemini-cli': GEMINI_CLI,
  cursor: CURSOR,
  vscode: VSCODE,
  openai: OPENAI,
  anthropic: ANTHROPIC,
}

/** These keep the tools of an MCP App from the model, as the app asks, so nothing can go wrong with such a tool. */
const HIDES_APP_TOOLS: HostName[] = ['claude-code', 'codex']

const isGone = (kind: HostEffectKind): boolean => kind === 'tool-lost' || kind === 'list-refused'

export const TOO_DEEP = `Its schema is nested far more than ${MAX_JSON_DEPTH} deep, and could not be judged.`

function schemaOf(text: string | undefined): Schema | undefined {
  const parsed: unknown = JSON.parse(text ?? 'null')
  return isSchema(parsed) ? parsed : undefined
}

function hostToolOf({ name, description, fields, json }: Tool, position: number): HostTool {
  return {
    name,
    description,
    input: schemaOf(fields.get('inputSchema')),
    position,
    isForAppOnly: !isVisibleTo('model', json),
  }
}

function effectsIn(host: HostName, server: string, all: HostTool[]): HostEffect[] {
  const tools = all.filter(({ isForAppOnly }) => !isForAppOnly || !HIDES_APP_TOOLS.includes(host))
  const tests = LIMITS[host].map((limit) => ({ limit, test: limit.test({ server, tools }) }))
  return tools.flatMap((tool) => {
    const effects = tests.flatMap(({ limit: { name, kind, severity, source, fix }, test }): HostEffect[] => {
      const detail = tried(() => test(tool))
      if (!detail) return []
      const weight = severity ?? HOST_EFFECTS[kind].severity
      return [{ host, tool: tool.name, limit: name, kind, severity: weight, detail: oneLine(detail, 500), fix, source }]
    })
    // What would happen to a tool that never reaches the model is of no interest.
    return effects.some(({ kind }) => isGone(kind)) ? effects.filter(({ kind }) => isGone(kind)) : effects
  })
}

function tried(test: () => string | undefined | false): string | undefined | false {
  try {
    return test()
  } catch (error) {
    if (!(error instanceof RangeError)) throw error
    return TOO_DEEP
  }
}

export function hostTable(server: string, listed: Iterable<Tool>, hosts: readonly HostName[] = HOST_NAMES): HostTable {
  const tools = Array.from(listed, hostToolOf)
  return {
    server,
    tools: tools.map(({ name }) => name),
    effects: hosts.flatMap((host) => effectsIn(host, server, tools)),
  }
}

export function hostVerdict(table: HostTable, host: HostName): HostVerdict {
  const effects = table.effects.filter((effect) => effect.host === host)
  const tools = table.tools.length
  if (effects.some(({ kind }) => kind === 'list-refused')) return { host, tools, lost: tools, changed: 0 }
  const toolsWith = (wanted: Severity): number =>
    new Set(effects.filter(({ severity }) => severity === wanted).map(({ tool }) => tool)).size
  return { host, tools, lost: toolsWith('error'), changed: toolsWith('warning') }
}

/** The findings of one limit stand together. */
export const findingsOf = ({ effects }: HostTable): Finding[] =>
  HOST_NAMES.flatMap((host) =>
    LIMITS[host].flatMap(({ name }) => effects.filter((effect) => effect.host === host && effect.limit === name)),
  ).map(findingOf)

function findingOf({ host, tool, limit, kind, severity, detail, fix, source }: HostEffect): Finding {
  const { sentence, consequence } = HOST_EFFECTS[kind]
  return {
    rule: `host-${kind}`,
    subject: `${host} ${limit} ${tool}`,
    severity,
    message: `${HOSTS[host]} ${sentence} ${oneLine(tool, 140)}. ${detail}`,
    consequence,
    fix,
    link: source.url,
    count: 1,
    host,
    tool,
    source,
  }
}
