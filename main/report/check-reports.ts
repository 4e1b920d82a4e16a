/** A check's findings as text and JUnit. */
import {
  type CheckReport,
  describeSource,
  type Finding,
  HOSTS,
  type HostVerdict,
  type ProbeResult,
  SEVERITIES,
  type TokenCosts,
} from '@shared/checks'
import { diff } from '@shared/diff/diff'
import { printPath } from '@shared/diff/path'
import { countOf, formatNumber, oneLine } from '@shared/format'
import { type Json, printJson, tryParseJson } from '@shared/json/value'
import { junitXml, type TestCase } from './junit'

export type FullReport = CheckReport & {
  tokens: TokenCosts
  probes: ProbeResult[]
  hosts?: HostVerdict[]
  unchecked?: string[]
}

function detailsOf({ message, count, line, consequence, fix, link, source, diff: sides }: Finding): string[] {
  const shown = (value: Json | undefined): string => (value === undefined ? 'nothing' : printJson(value))
  const changes = sides ? diff(tryParseJson(sides.before) ?? null, tryParseJson(sides.after) ?? null).slice(0, 20) : []
  const where = [line && `line ${line}`, count > 1 && `${formatNumber(count)} times`].filter(Boolean).join(', ')
  return [
    where ? `${message} (${where})` : message,
    ...changes.map(({ path, before, after }) => `${printPath(path)}: ${shown(before)} → ${shown(after)}`),
    consequence,
    `Fix: ${fix}`,
    source ? `${describeSource(source)}: ${link}` : link,
  ].map((text) => oneLine(text, 1000))
}

const isLike = (a: Finding, b: Finding | undefined): boolean =>
  a.rule === b?.rule && a.severity === b.severity && a.fix === b.fix && a.link === b.link

function verdictText({ host, tools, lost, changed }: HostVerdict): string {
  const harm = [lost > 0 && `loses ${lost}`, changed > 0 && `changes ${changed}`].filter(Boolean).join(' and ')
  return `${HOSTS[host]}: ${harm ? `${harm} of` : 'no known limit harms the'} ${countOf(tools, 'tool')}.`
}

export function checkText({
  findings,
  tokens,
  probes,
  muted,
  session,
  hosts = [],
  unchecked = [],
}: FullReport): string {
  const counts = SEVERITIES.map((severity) =>
    countOf(findings.filter((finding) => finding.severity === severity).length, severity),
  )
  const dearest = tokens.tools.slice(0, 5).map(({ name, tokens: cost }) => `${oneLine(name, 60)} ${formatNumber(cost)}`)
  const lines = [
    ...findings.flatMap((finding, at) => {
      const details = detailsOf(finding)
      // What a check means is said once.
      const own = isLike(finding, findings[at + 1]) ? details.slice(0, -3) : [...details, '']
      return [
        ...(isLike(finding, findings[at - 1]) ? [] : [`${finding.severity}  ${finding.rule}`]),
        ...own.map((text) => text && `  ${text}`),
      ]
    }),
    ...probes.map(({ probe, tool, outcome, message }) =>
      oneLine(`Probe ${[probe, tool].filter(Boolean).join(' of ')}: ${outcome}. ${message}`, 1000),
    ),
    ...hosts.filter(({ tools }) => tools > 0).map(verdictText),
    ...unchecked.map((reason) => `Not checked: ${reason}`),
    ...(tokens.total > 0
      ? [
          `${countOf(tokens.tools.length, 'tool')} cost about ${formatNumber(tokens.total)} tokens. The most: ${dearest.join(', ')}.`,
        ]
      : []),
    ...(muted.length > 0 ? [`Muted: ${muted.join(', ')}.`] : []),
    oneLine(`${counts.join(', ')} in ${session}`, 2000),
  ]
  return `${lines.join('\n')}\n`
}

/** One case for each check. */
export function checkJunit(
  { findings, server, muted, unchecked = [] }: CheckReport & { unchecked?: string[] },
  checks: string[],
  fails: (finding: Finding) => boolean,
): Iterable<string> {
  const cases = checks.map((name): TestCase => {
    const failing = findings.filter((finding) => finding.rule === name && fails(finding))
    if (muted.includes(name)) return { name, outcome: 'skipped', lines: ['Muted.'] }
    return { name, outcome: failing.length > 0 ? 'failure' : undefined, lines: failing.flatMap(detailsOf) }
  })
  if (unchecked.length > 0) cases.push({ name: 'not checked', outcome: 'failure', lines: unchecked })
  return junitXml([{ name: server, cases }])
}
