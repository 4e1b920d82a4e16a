import { type CheckReport, HOST_CHECK_NAMES, HOST_NAMES, type HostName } from '@shared/checks'
import { UserError } from '@shared/errors'
import type { Watch } from '@shared/ipc/jobs'
import type { JsonText } from '@shared/json/text'
import { SessionIndex } from '../session/session-index'
import { Checker, type Question } from './checker'
import { CHECK_NAMES } from './checks'
import { mutedChecks } from './memory'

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

/** Has the checks read along with an index. It leaves out `muted`, and those that the user has muted for its server. */
export async function attachChecks(index: SessionIndex, muted: string[] = []): Promise<Checker> {
  const mutedFor = await mutedChecks()
  const checker = new Checker(index, [...mutedFor(index.reader.header.server.name), ...muted])
  index.observer = checker
  return checker
}

export async function checkSession(
  path: string,
  muted: string[],
  options: Watch & Question = {},
): Promise<{ report: CheckReport; unchecked: string[]; tools: JsonText[] }> {
  using index = new SessionIndex(path)
  const checker = await attachChecks(index, muted)
  await index.readAll(options)
  const report = checker.report(options)
  const tools = Array.from(checker.state.tools.values(), ({ json }) => json)
  return { report, unchecked: report.verdict.unexamined, tools }
}
