/** A check's findings as text and JUnit. */
import {
  type CheckReport,
  type CheckResult,
  describeProbe,
  describeSource,
  type Finding,
  type CheckResults,
  TOOL_LIMIT_CHECKS,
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
import { type HostName, isModelApi } from '@shared/hosts'
import { type Json, printJson, tryParseJson } from '@shared/json/value'
import { answerOf, type Trial, TRIAL_CHECKS } from '@shared/trials'
import { headlineOf, presentVerdict } from '@shared/verdict'
import { describeBasis } from './trial-basis'
import { junitXml, type TestCase, type TestSuite } from './junit'

export const LONGEST_LINE = 1000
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
export function findingLines(finding: Finding, at: number, all: Finding[]): string[] {
  const indented = (text: string): string => `  ${text}`
  const lines = whatWasSeen(finding).map(indented)
  if (!isLike(finding, all[at - 1])) lines.unshift(`${finding.severity}  ${finding.rule}`)
  if (!isLike(finding, all[at + 1])) lines.push(...whatItMeans(finding).map(indented), '')
  return lines
}

/** What follows a headline that is this finding's message. */
function leadLines(finding: Finding): string[] {
  const { fix, evidence = [], severity, rule, source } = finding
  const where = source ? `${describeSource(source)}: ${source.url}` : placeOf(finding)
  return [`Fix: ${fix}`, ...evidenceLines(evidence), `${severity}  ${rule}${where ? ` (${where})` : ''}`]
}

function describeTools({ tools, lost, changed }: HostVerdict): string {
  const harm = [lost > 0 && `loses ${lost}`, changed > 0 && `changes ${changed}`].filter(Boolean).join(' and ')
  return `${harm ? `${harm} of` : 'no known limit harms the'} ${countOf(tools, 'tool')}`
}

function describeTrial(trial: Trial, limits: HostVerdict | undefined, earlier: Trial[]): string {
  const { works, outcome, cause, fix, proviso, tools = 0 } = trial
  const alike = earlier.find((other) => other.cause === cause)
  // A failure's fix is with its finding.
  if (!works && alike) return `${answerOf(trial)}, for the same reason as ${HOSTS[alike.host]}.`
  if (!works) return [`${answerOf(trial)}.`, cause, outcome === 'unknown' && fix].filter(Boolean).join(' ')
  const joint = limits && limits.lost + limits.changed > 0 ? 'but' : 'and'
  const rest = limits?.tools ? describeTools(limits) : `gets ${countOf(tools, 'tool')}`
  return `works, ${joint} ${rest}. ${proviso ?? ''}`.trim()
}

/** One line for each host, and then what the trials rest on. */
function hostLines({ hosts = [], trials }: CheckResult): string[] {
  const limitsOf = (host: HostName): HostVerdict | undefined => hosts.find((each) => each.host === host)
  const lines = trials.map(
    (trial, at) => `${HOSTS[trial.host]}: ${describeTrial(trial, limitsOf(trial.host), trials.slice(0, at))}`,
  )
  const untried = hosts.filter(({ host }) => !trials.some((trial) => trial.host === host))
  for (const each of untried.filter(({ tools }) => tools > 0))
    lines.push(
      `${HOSTS[each.host]}: ${describeTools(each)}.${isModelApi(each.host) ? ' It starts no server, so it has no trial.' : ''}`,
    )
  if (untried.some(({ host }) => !isModelApi(host)))
    lines.push('A session gets no trial. To try how a host starts and greets the server, check the server itself.')
  return [...lines, ...describeBasis(trials)]
}

export const describeCounts = (findings: Finding[]): string =>
  SEVERITIES.map((wanted) => countOf(findings.filter(({ severity }) => severity === wanted).length, wanted)).join(', ')

function describeCosts({ tools, total }: TokenCosts): string {
  const dearest = tools.slice(0, 5).map(({ name, tokens }) => `${oneLine(name, 60)} ${formatNumber(tokens)}`)
  return `${countOf(tools.length, 'tool')} cost about ${formatNumber(total)} tokens. The most: ${dearest.join(', ')}.`
}

export function checkText(result: CheckResult): string {
  const { passed, verdict, findings, tokens, probes, muted, session } = result
  // A pass may stand beside a guess that the server does not work in a host, and that is still the main news.
  const lead = findings.find(({ evidence, message }) => evidence && (passed || message === verdict.reason))
  const headline = passed ? lead && `WARNING  ${lead.message}` : headlineOf(verdict)
  const lines = [
    ...(headline ? [headline, ...(lead ? leadLines(lead) : []), ''] : []),
    ...findings.filter((finding) => finding !== lead).flatMap(findingLines),
    ...probes.map((probe) => `Probe ${describeProbe(probe)}: ${probe.outcome}. ${probe.message}`),
    ...hostLines(result),
    ...verdict.unexamined.map((reason) => `Not checked: ${reason}`),
  ]
  if (tokens.total > 0) lines.push(describeCosts(tokens))
  if (muted.length > 0) lines.push(`Muted: ${muted.join(', ')}.`)
  if (passed && verdict.remarks.length > 0) lines.push(verdict.remarks.join(' '))

  const summary = `${describeCounts(findings)} in ${oneLine(session, Infinity)}`
  const caveat = verdict.unexamined.length > 0 ? 'Not all could be checked. The rest has ' : ''
  const last = passed ? summary : `${presentVerdict(verdict).word}  ${caveat}${summary}`
  return `${[...lines.map((line) => oneLine(line, LONGEST_LINE)), last].join('\n')}\n`
}

/** One case for each check. A check passes only if it had something to look at, and nothing was kept from it. */
function suiteOf(report: CheckReport & { trials?: Trial[] }, checks: string[], failOn: Severity): TestSuite {
  const { findings, server, muted, skipped, hosts, trials = [], verdict } = report
  const ofHosts = [...(hosts ? TOOL_LIMIT_CHECKS : []), ...(trials.length > 0 ? Object.keys(TRIAL_CHECKS) : [])]
  const gaps = verdict.unexamined
  const cases = [...new Set([...checks, ...ofHosts, ...findings.map(({ rule }) => rule)])].map((name): TestCase => {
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
  return { name: server, cases }
}

/** One suite for each server. */
export function checkJunit(checked: CheckReport | CheckResults, checks: string[], failOn: Severity): Iterable<string> {
  if (!('servers' in checked)) return junitXml([suiteOf(checked, checks, failOn)])
  const { servers, disabled, skipped, config = '' } = checked
  const suites = servers.map((report) => suiteOf(report, checks, failOn))
  for (const name of disabled)
    suites.push({ name, cases: [{ name: 'check', outcome: 'skipped', lines: ['It is disabled.'] }] })
  if (skipped.length > 0 || servers.length === 0)
    suites.push({
      name: config,
      cases: [
        {
          name: 'not checked',
          outcome: 'failure',
          lines: skipped.length > 0 ? skipped : ['Every server is disabled.'],
        },
      ],
    })
  return junitXml(suites)
}
