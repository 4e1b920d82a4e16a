/** A check's findings as text, SARIF and JUnit. */
import { relative } from 'node:path'
import { pathToFileURL } from 'node:url'
import { type CheckReport, type Finding, type ProbeResult, SEVERITIES, type TokenCosts } from '@shared/checks'
import { diff } from '@shared/diff/diff'
import { printPath } from '@shared/diff/path'
import { countOf, formatNumber, oneLine } from '@shared/format'
import { type Json, printJson, tryParseJson } from '@shared/json/value'
import { version } from '../../package.json'
import { junitXml, type TestCase } from './junit'

export type FullReport = CheckReport & { tokens: TokenCosts; probes: ProbeResult[] }

function detailsOf({ message, count, line, consequence, fix, link, diff: sides }: Finding): string[] {
  const shown = (value: Json | undefined): string => (value === undefined ? 'nothing' : printJson(value))
  const changes = sides ? diff(tryParseJson(sides.before) ?? null, tryParseJson(sides.after) ?? null).slice(0, 20) : []
  const where = [line && `line ${line}`, count > 1 && `${formatNumber(count)} times`].filter(Boolean).join(', ')
  return [
    where ? `${message} (${where})` : message,
    ...changes.map(({ path, before, after }) => `${printPath(path)}: ${shown(before)} → ${shown(after)}`),
    consequence,
    `Fix: ${fix}`,
    link,
  ].map((text) => oneLine(text, 1000))
}

export function checkText({ findings, tokens, probes, muted, session }: FullReport): string {
  const counts = SEVERITIES.map((severity) =>
    countOf(findings.filter((finding) => finding.severity === severity).length, severity),
  )
  const dearest = tokens.tools.slice(0, 5).map(({ name, tokens: cost }) => `${oneLine(name, 60)} ${formatNumber(cost)}`)
  const lines = [
    ...findings.flatMap((finding, at) => {
      const details = detailsOf(finding)
      // What a check means is said once.
      const own = findings[at + 1]?.rule === finding.rule ? details.slice(0, -3) : [...details, '']
      return [
        ...(findings[at - 1]?.rule === finding.rule ? [] : [`${finding.severity}  ${finding.rule}`]),
        ...own.map((text) => text && `  ${text}`),
      ]
    }),
    ...probes.map(({ probe, tool, outcome, message }) =>
      oneLine(`Probe ${[probe, tool].filter(Boolean).join(' of ')}: ${outcome}. ${message}`, 1000),
    ),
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

export function checkSarif({ findings, session }: CheckReport): string {
  const local = relative('.', session)
  const uri = local.startsWith('..')
    ? pathToFileURL(session).href
    : local.split(/[\\/]/).map(encodeURIComponent).join('/')
  const rules = [...new Map(findings.map((finding) => [finding.rule, finding])).values()].map(
    ({ rule, consequence, fix, link }) => ({
      id: rule,
      shortDescription: { text: consequence },
      help: { text: fix },
      helpUri: link,
    }),
  )
  const results = findings.map(({ rule, severity, message, count, line = 1 }) => ({
    ruleId: rule,
    level: severity,
    // Brackets would make a link of what a server said.
    message: { text: message.replace(/[\\[\]]/g, '\\$&') },
    occurrenceCount: count,
    locations: [{ physicalLocation: { artifactLocation: { uri }, region: { startLine: line } } }],
  }))
  return `${JSON.stringify({ version: '2.1.0', runs: [{ tool: { driver: { name: 'Wirescope', version, rules } }, results }] }, null, 2)}\n`
}

/** One case for each check. */
export function checkJunit(
  { findings, server, muted }: CheckReport,
  checks: string[],
  fails: (finding: Finding) => boolean,
): string {
  const cases = checks.map((name): TestCase => {
    const failing = findings.filter((finding) => finding.rule === name && fails(finding))
    if (muted.includes(name)) return { name, outcome: 'skipped', lines: ['Muted.'] }
    return { name, outcome: failing.length > 0 ? 'failure' : undefined, lines: failing.flatMap(detailsOf) }
  })
  return junitXml([{ name: server, cases }])
}
