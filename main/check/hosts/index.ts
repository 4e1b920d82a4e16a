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
import { isPlainSchema } from '@shared/json/schema'
import { MAX_JSON_DEPTH } from '@shared/limits'
import type { Tool } from '../session-state'
import { CLAUDE_CODE } from './claude-code'
import { CODEX } from './codex'
import { CURSOR, VSCODE } from './editors'
import { GEMINI_CLI } from './gemini-cli'
import type { Host, HostTool, Limit } from './host'
import { ANTHROPIC, CLAUDE_DESKTOP, OPENAI } from './model-apis'

const KNOWN_HOSTS: Record<HostName, Host> = {
  'claude-desktop': CLAUDE_DESKTOP,
  'claude-code': CLAUDE_CODE,
  codex: CODEX,
  'gemini-cli': GEMINI_CLI,
  cursor: CURSOR,
  vscode: VSCODE,
  openai: OPENAI,
  anthropic: ANTHROPIC,
}

const isGone = (kind: HostEffectKind): boolean => kind === 'tool-lost' || kind === 'list-refused'

export const TOO_DEEP = `Its schema is nested far more than ${MAX_JSON_DEPTH} deep, and could not be judged.`

type Listed = Omit<Tool, 'row'>

function toolsIn(host: Host, server: string, listed: Listed[]): HostTool[] {
  const shown = host.hidesAppTools ? listed.filter(({ json }) => isVisibleTo('model', json)) : listed
  const bySentName = new Map<string, HostTool[]>()
  return shown.map(({ name, description, fields }, position) => {
    const schema: unknown = JSON.parse(fields.get('inputSchema') ?? 'null')
    const input = isPlainSchema(schema) ? schema : undefined
    const sentName = host.nameFor?.(server, name) ?? name
    const namesakes = bySentName.get(sentName) ?? []
    const tool = { name, description, input, server, position, total: shown.length, sentName, namesakes }
    namesakes.push(tool)
    bySentName.set(sentName, namesakes)
    return tool
  })
}

function harmOf(limit: Limit, tool: HostTool): string | undefined | false {
  try {
    return limit.test(tool)
  } catch (error) {
    if (error instanceof RangeError) return TOO_DEEP
    throw error
  }
}

function effectsOn(tool: HostTool, host: HostName): HostEffect[] {
  const effects: HostEffect[] = []
  for (const limit of KNOWN_HOSTS[host].limits) {
    const { name, kind, severity = HOST_EFFECTS[kind].severity, source, fix } = limit
    const harm = harmOf(limit, tool)
    if (harm)
      effects.push({ host, tool: tool.name, limit: name, kind, severity, detail: oneLine(harm, 500), fix, source })
  }
  // What would happen to a tool that never reaches the model is of no interest.
  return effects.some(({ kind }) => isGone(kind)) ? effects.filter(({ kind }) => isGone(kind)) : effects
}

export function hostTable(
  server: string,
  listed: Iterable<Listed>,
  hosts: readonly HostName[] = HOST_NAMES,
): HostTable {
  const tools = [...listed]
  const effects = hosts.flatMap((host) =>
    toolsIn(KNOWN_HOSTS[host], server, tools).flatMap((tool) => effectsOn(tool, host)),
  )
  return { server, tools: tools.map(({ name }) => name), effects }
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
    KNOWN_HOSTS[host].limits.flatMap(({ name }) =>
      effects.filter((effect) => effect.host === host && effect.limit === name),
    ),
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
