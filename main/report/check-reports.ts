/** A check's findings as text and JUnit. */
import {
  type CheckReport,
  type CheckResult,
  describeProbe,
  describeSource,
  type Finding,
  HOST_CHECK_NAMES,
  HOSTS,
  type HostVerdict,
  reaches,
  SEVERITIES,
  type Severity,
  type TokenCosts,
} from '@shared/checks'
import { evidenceLines } from '@shared/diagnosis'
import { diff } from '@shared/diff/diff'
import { printPath } from '@shared/diff/path'
import { countOf, formatNumber, oneLine } from '@shared/format'
import { type Json, printJson, tryParseJson } from '@shared/json/value'
import { headlineOf, presentVerdict } from '@shared/verdict'
import { junitXml, type TestCase } from './junit'

const LONGEST_LINE = 1000
const MOST_CHANGES = 20

const placeOf = ({ line, count }: Finding): string =>
  [line && `line ${line}`, count > 1 && `${formatNumber(count)} times`].filter(Boolean).join(', ')

function whatWasSeen(finding: Finding): string[] {
  const { message, diff: sides, evidence = [] } = finding
  const shown = (value: Json | undefined): string => (value === undefined ? 'nothing' : printJson(value))
  const changes = sides ? diff(tryParseJson(sides.before) ?? null, tryParseJson(sides.after) ?? null) : []
  const where = placeOf(finding)
  return [
    where ? `${message} (${where})` : message,
    ...evidence.map((seen) => `  ${seen}`),
    ...changes
      .slice(0, MOST_CHANGES)
      .map(({ path, before, after }) => `${printPath(path)}: ${shown(before)} → ${shown(after)}`),
  ]
}

function whatItMeans({ consequence, fix, link, source }: Finding): string[] {
  return [consequence, `Fix: ${fix}`, source ? `${describeSource(source)}: ${link}` : link]
}

const isLike = (a: Finding, b: Finding | undefined): boolean =>
  a.rule === b?.rule && a.severity === b.severity && a.fix === b.fix && a.link === b.link

/** Findings that are alike stand under one heading, and what they mean is said once. */
function findingLines(finding: Finding, at: number, all: Finding[]): string[] {
  const indented = (text: string): string => `  ${text}`
  const lines = whatWasSeen(finding).map(indented)
  if (!isLike(finding, all[at - 1])) lines.unshift(`${finding.severity}  ${finding.rule}`)
  if (!isLike(finding, all[at + 1])) lines.push(...whatItMeans(finding).map(indented), '')
  return lines
}

/** What follows a headline that is this finding's message. */
function leadLines(finding: Finding): string[] {
  const { fix, evidence = [], severity, rule } = finding
  const where = placeOf(finding)
  return [`Fix: ${fix}`, ...evidenceLines(evidence), `${severity}  ${rule}${where ? ` (${where})` : ''}`]
}

function describeHost({ host, tools, lost, changed }: HostVerdict): string {
  const harm = [lost > 0 && `loses ${lost}`, changed > 0 && `changes ${changed}`].filter(Boolean).join(' and ')
  return `${HOSTS[host]}: ${harm ? `${harm} of` : 'no known limit harms the'} ${countOf(tools, 'tool')}.`
}

function describeCosts({ tools, total }: TokenCosts): string {
  const dearest = tools.slice(0, 5).map(({ name, tokens }) => `${oneLine(name, 60)} ${formatNumber(tokens)}`)
  return `${countOf(tools.length, 'tool')} cost about ${formatNumber(total)} tokens. The most: ${dearest.join(', ')}.`
}

export function checkText(result: CheckResult): string {
  const { passed, verdict, findings, tokens, probes, muted, session, hosts = [] } = result
  const lead = findings.find(({ evidence, message }) => evidence && message === verdict.reason)
  const lines = [
    ...(passed ? [] : [headlineOf(verdict), ...(lead ? leadLines(lead) : []), '']),
    ...findings.filter((finding) => finding !== lead).flatMap(findingLines),
    ...probes.map((probe) => `Probe ${describeProbe(probe)}: ${probe.outcome}. ${probe.message}`),
    ...hosts.filter(({ tools }) => tools > 0).map(describeHost),
    ...verdict.unexamined.map((reason) => `Not checked: ${reason}`),
  ]
  if (tokens.total > 0) lines.push(describeCosts(tokens))
  if (muted.length > 0) lines.push(`Muted: ${muted.join(', ')}.`)
  if (passed && verdict.remarks.length > 0) lines.push(verdict.remarks.join(' '))

  const counts = SEVERITIES.map((wanted) =>
    countOf(findings.filter(({ severity }) => severity === wanted).length, wanted),
  )
  const summary = `${counts.join(', ')} in ${oneLine(session, Infinity)}`
  const caveat = verdict.unexamined.length > 0 ? 'Not all could be checked. The rest has ' : ''
  const last = passed ? summary : `${presentVerdict(verdict).word}  ${caveat}${summary}`
  return `${[...lines.map((line) => oneLine(line, LONGEST_LINE)), last].join('\n')}\n`
}

/** One case for each check. A check passes only if it had something to look at, and nothing was kept from it. */
export function checkJunit(report: CheckReport, checks: string[], failOn: Severity): Iterable<string> {
  const { findings, server, muted, skipped, hosts, verdict } = report
  const gaps = verdict.unexamined
  const cases = [...checks, ...(hosts ? HOST_CHECK_NAMES : [])].map((name): TestCase => {
    const own = findings.filter(({ rule }) => rule === name)
    const failing = own.filter((finding) => reaches(finding, failOn))
    const lines = failing.flatMap((finding) => [...whatWasSeen(finding), ...whatItMeans(finding)])
    if (muted.includes(name)) return { name, outcome: 'skipped', lines: ['Muted.'] }
    if (failing.length > 0) return { name, outcome: 'failure', lines: lines.map((line) => oneLine(line, LONGEST_LINE)) }
    if (gaps.length > 0) return { name, outcome: 'skipped', lines: ['Not all of the session could be checked.'] }
    if (own.length === 0 && skipped.includes(name))
      return { name, outcome: 'skipped', lines: ['The session holds nothing for this check to look at.'] }
    return { name }
  })
  if (gaps.length > 0) cases.push({ name: 'not checked', outcome: presentVerdict(verdict).junit, lines: gaps })
  return junitXml([{ name: server, cases }])
}
