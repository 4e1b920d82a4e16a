import {
  bySeverity,
  type CheckReport,
  HOST_NAMES,
  type HostName,
  type HostVerdict,
  type TokenCosts,
} from '@shared/checks'
import { UserError } from '@shared/errors'
import type { Watch } from '@shared/ipc/jobs'
import { SessionIndex } from '../session/session-index'
import { Checker } from './checker'
import { CHECKS } from './checks'
import { findingsOf, HOST_CHECK_NAMES, hostTable } from './hosts'
import { mutedChecks } from './memory'
import { tokenCosts } from './token-costs'

export const CHECK_NAMES = CHECKS.map(({ name }) => name)

export function requireKnownChecks(names: string[]): void {
  const known = [...CHECK_NAMES, ...HOST_CHECK_NAMES]
  const unknown = names.find((name) => !known.includes(name))
  if (unknown !== undefined) throw new UserError(`There is no check "${unknown}". There are: ${known.join(', ')}.`)
}

export function hostsNamed(words: string[]): HostName[] {
  const names = words.flatMap((word) => word.toLowerCase().split(',')).filter(Boolean)
  const unknown = names.find((name) => name !== 'all' && !HOST_NAMES.includes(name as HostName))
  if (unknown !== undefined)
    throw new UserError(`There is no host "${unknown}". There are: ${HOST_NAMES.join(', ')}, and all.`)
  return HOST_NAMES.filter((host) => names.includes(host) || names.includes('all'))
}

/** Has the checks read along with an index, but for those that the user has muted for its server, and these. */
export async function attachChecks(index: SessionIndex, muted: string[] = []): Promise<Checker> {
  return (index.observer = new Checker(index, [...(await mutedChecks())(index.reader.header.server.name), ...muted]))
}

export interface SessionCheck {
  report: CheckReport & { tokens: TokenCosts; hosts?: HostVerdict[] }
  /** Why all or some of what was asked could not be checked. */
  unchecked: string[]
}

function withHosts(
  report: CheckReport,
  { state }: Checker,
  hosts: HostName[],
): CheckReport & { hosts?: HostVerdict[] } {
  if (hosts.length === 0) return report
  const table = hostTable(report.server, state.tools.values(), hosts)
  const row = state.tools.values().next().value?.row
  const found = findingsOf(table).flatMap((finding) => (report.muted.includes(finding.rule) ? [] : { ...finding, row }))
  const verdicts = hosts.map((host) => {
    const effects = table.effects.filter((effect) => effect.host === host)
    const isRefused = effects.some(({ kind }) => kind === 'list-refused')
    const toolsWith = (severity: string): number =>
      new Set(effects.flatMap((effect) => (effect.severity === severity ? effect.tool : []))).size
    const tools = table.tools.length
    return { host, tools, lost: isRefused ? tools : toolsWith('error'), changed: isRefused ? 0 : toolsWith('warning') }
  })
  return { ...report, findings: [...report.findings, ...found].sort(bySeverity), hosts: verdicts }
}

export async function checkSession(
  path: string,
  muted: string[],
  { hosts = [], ...watch }: Watch & { hosts?: HostName[] } = {},
): Promise<SessionCheck> {
  const index = new SessionIndex(path)
  try {
    const checker = await attachChecks(index, muted)
    await index.readAll(watch)
    const tokens = await tokenCosts(Array.from(checker.state.tools.values(), ({ json }) => json))
    const { hasMessages, hasListedTools, hasGap } = checker.state
    const unchecked = [
      (index.counts.damaged > 0 || index.reader.tornLine !== undefined) &&
        'The session has damaged lines, which were not checked.',
      hasGap && 'Lines are missing from the session, because its file could not be written.',
      !hasMessages && 'The session holds no JSON-RPC message.',
      hosts.length > 0 && !hasListedTools && 'The session holds no whole list of tools to hold against the hosts.',
    ]
    return {
      report: { ...withHosts(checker.report(), checker, hosts), tokens },
      unchecked: unchecked.filter((reason) => reason !== false),
    }
  } finally {
    index.reader.close()
  }
}
