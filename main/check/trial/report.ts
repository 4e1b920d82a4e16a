/** Adds the trials to a check's report: their findings, and what they do to its verdict. */
import { bySeverity, type CheckReport, type Finding, HOST_EFFECTS, reaches, type Severity } from '@shared/checks'
import { type HostName, HOSTS } from '@shared/hosts'
import { answerOf, isTrialCheck, type Obstacle, type Trial, TRIAL_CHECKS, type TrialCheck } from '@shared/trials'
import { verdictOf } from '@shared/verdict'
import { append } from '../../util/append'
import { listOf } from '../hosts/host'
import type { Candidate, Standing } from './prepare'

interface Question {
  candidates: Candidate[]
  /** The host whose config the server is from. */
  owner?: HostName
  failOn?: Severity
}

/** A command that was written for a shell, or for another host, says little of the paths in this host's entry. */
const ABOUT_PATHS = ['folder', 'path', 'inner-path']

function severityOf({ isFatal, isGuess, rule, name }: Obstacle, standing: Standing, isOwner: boolean): Severity {
  if (!isFatal) return 'warning'
  // Nobody asked for a default trial, so it fails only on what is certain, and is not the user's own choice.
  if (standing === 'default' && (isGuess || !isTrialCheck(rule) || ['timeout', 'switched-off'].includes(name)))
    return 'warning'
  return standing === 'all' && !isOwner && ABOUT_PATHS.includes(name) ? 'warning' : 'error'
}

/** Hosts that trip over the same thing share one finding. */
function findingsOf(trials: Trial[], report: CheckReport, { candidates, owner }: Question): Finding[] {
  const alike = new Map<string, Array<{ trial: Trial; obstacle: Obstacle; severity: Severity }>>()
  for (const trial of trials) {
    const standing = candidates.find(({ host }) => host === trial.host)?.standing ?? 'named'
    for (const obstacle of trial.obstacles) {
      const { rule, cause, fix, isGuess } = obstacle
      const isReported = report.findings.some((finding) => finding.rule === rule && finding.host === trial.host)
      if (isReported || report.muted.includes(rule)) continue
      const severity = severityOf(obstacle, standing, trial.host === owner)
      append(alike, JSON.stringify([cause, fix, severity, isGuess]), { trial, obstacle, severity })
    }
  }
  return [...alike.values()].flatMap(([first, ...others]) => {
    if (!first) return []
    const { trial, obstacle, severity } = first
    const { rule, name, cause, fix, evidence, source, isFatal, isGuess } = obstacle
    const hosts = [trial.host, ...others.map((other) => other.trial.host)]
    const names = listOf(
      hosts.map((host) => HOSTS[host]),
      hosts.length,
    )
    const lead = isFatal ? `It ${answerOf({ outcome: 'fails', isGuess })} in ${names}.` : `In ${names}:`
    return {
      rule,
      subject: `${trial.host} ${name}`,
      severity,
      message: `${lead} ${cause}`,
      consequence: isTrialCheck(rule) ? TRIAL_CHECKS[rule] : HOST_EFFECTS['list-refused'].consequence,
      fix,
      evidence,
      link: source.url,
      count: 1,
      host: trial.host,
      hosts,
      source,
    }
  })
}

/** The topic of the fact without which each check has nothing to look at. */
const NEEDS: Record<TrialCheck, string> = {
  'host-config': 'config file',
  'host-start': 'PATH',
  'host-handshake': 'lists',
  'host-ping': 'ping',
}

function checksNotUsed(trials: Trial[], found: Finding[]): string[] {
  const used = trials.flatMap(({ facts }) => facts.filter(({ use }) => use !== 'unused').map(({ topic }) => topic))
  const isUnused = ([check, topic]: [string, string]): boolean =>
    !used.includes(topic) && !found.some(({ rule }) => rule === check)
  return Object.entries(NEEDS)
    .filter(isUnused)
    .map(([check]) => check)
}

export function withTrials(report: CheckReport, trials: Trial[], question: Question): CheckReport {
  const { verdict } = report
  const { candidates, failOn = 'error' } = question
  const found = findingsOf(trials, report, question).sort(bySeverity)
  const failures = found.filter((finding) => reaches(finding, failOn)).map(({ message }) => message)
  const open = trials.filter(({ outcome }) => outcome === 'unknown')
  const isAsked = ({ host }: Trial): boolean =>
    candidates.some((each) => each.host === host && each.standing !== 'default')
  // A server that fails under Wirescope has its own cause, which comes first and is not repeated.
  const hasOwnCause = report.diagnosis !== undefined
  const gaps = hasOwnCause
    ? []
    : open
        .filter(isAsked)
        .map(({ host, cause, fix }) => `The trial as ${HOSTS[host]} is inconclusive. ${cause} ${fix ?? ''}`.trim())
  const joined = verdictOf({
    ...verdict,
    examined: [
      ...verdict.examined,
      ...trials.filter(({ session }) => session).map(({ host }) => `a trial as ${HOSTS[host]}`),
    ],
    failures: hasOwnCause ? [...verdict.failures, ...failures] : [...failures, ...verdict.failures],
    unexamined: [...verdict.unexamined, ...gaps],
  })
  const reason = (hasOwnCause ? verdict.reason : failures[0]) ?? verdict.reason ?? joined.reason
  const findings = hasOwnCause ? [...report.findings, ...found] : [...found, ...report.findings]
  const skipped = [...report.skipped, ...checksNotUsed(trials, found)]
  return { ...report, findings: findings.sort(bySeverity), skipped, verdict: { ...joined, reason } }
}
