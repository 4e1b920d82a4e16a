/** The check of several servers as text. */
import { type CheckResult, type CheckResults, HOSTS } from '@shared/checks'
import { countOf, oneLine } from '@shared/format'
import { answerOf } from '@shared/trials'
import { headlineOf, presentVerdict } from '@shared/verdict'
import { describeCounts, findingLines, LONGEST_LINE } from './check-reports'

function lineOf({ server, verdict, findings, trials }: CheckResult): string {
  const answers = trials.map((trial) => `It ${answerOf(trial)} in ${HOSTS[trial.host]}.`)
  const said = verdict.reason ?? [`${describeCounts(findings)}.`, ...answers].join(' ')
  return `${presentVerdict(verdict).word}  ${server}: ${said}`
}

export function checkEachText({ passed, verdict, servers, disabled, skipped }: CheckResults): string {
  const all = servers.flatMap((result) => result.findings)
  const lead = all.find(({ message, evidence }) => evidence && verdict.reason?.endsWith(message))
  const lines = passed ? [] : [headlineOf(verdict), ...(lead ? [`Fix: ${lead.fix}`] : []), '']
  const said = new Set<string>()
  for (const { server, findings, session } of servers) {
    // A fault of the file is every server's, and is said once.
    const shown = findings.filter(({ rule, message }) => rule !== 'host-config' || !said.has(message))
    for (const { message } of shown) said.add(message)
    if (shown.length > 0) lines.push(`${server}, in ${session}:`, ...shown.flatMap(findingLines))
  }
  lines.push(
    ...servers.map(lineOf),
    ...disabled.map((name) => `SKIP  ${name}: It is disabled, and was not started.`),
    ...skipped.map((reason) => `Not checked: ${reason}`),
  )
  const count = servers.filter((result) => result.passed).length
  lines.push(`${presentVerdict(verdict).word}  ${count} of ${countOf(servers.length, 'server')} passed.`)
  return `${lines.map((line) => oneLine(line, LONGEST_LINE)).join('\n')}\n`
}
