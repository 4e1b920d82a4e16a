/** One page with no scripts, and nothing to fetch. */
import { formatDuration } from '@shared/format'
import { type Report, type ReportedDifference, resultsOf, type StepResult } from '@shared/replay'
import {
  describeCounts,
  describeDifference,
  describeSessions,
  describeUnchecked,
  describeUse,
  describeValues,
  outcomeWord,
  partsOf,
  resultTitle,
  VERDICT_MARKS,
  verdictWord,
} from '@shared/replay-words'
import { describeCoverage, describeEval, unusedIn } from '@shared/scenario'
import { presentVerdict, type Verdict } from '@shared/verdict'
import { eachAs, type Markup, markup } from './markup'
import { describeUnlisted, hasOwnReason } from './replay-text'

const STYLE = markup`
:root { color-scheme: light dark; font: 14px/1.5 system-ui, sans-serif; --line: light-dark(#dde1e6, #343a44); }
body { max-width: 1100px; margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere; }
h2 { margin: 2em 0 0; font-size: 1.15em; }
p { margin: 0.3em 0; white-space: pre-wrap; }
table { width: 100%; margin: 0.5em 0; border-collapse: collapse; table-layout: fixed; font: 12px ui-monospace, monospace; }
th, td { padding: 4px 8px; border: 1px solid var(--line); text-align: left; vertical-align: top; }
.step { padding: 6px 0; border-top: 1px solid var(--line); }
mark { padding: 0 2px; border-radius: 3px; color: inherit; background: light-dark(#e1e5ea, #3a414c); }
summary { cursor: pointer; }
.trusted, .warn { color: light-dark(#8a5a00, #e8b85c); }
.same, .ok { color: light-dark(#14733f, #5fd39a); }
.changed, .failed, .bad, .breaking { color: light-dark(#bf2a24, #f7847c); }
.skipped, .uncompared, small { color: light-dark(#59626e, #98a1ae); }`

type Cell = string | number | Markup | undefined

function table<Item>(heads: string[], items: Item[], cellsOf: (item: Item) => Cell[]): Markup | undefined {
  if (items.length === 0) return undefined
  const body = eachAs(items, (item) => markup`<tr>${cellsOf(item).map((cell) => markup`<td>${cell}</td>`)}</tr>`)
  return markup`<table><tr>${heads.map((head) => markup`<th>${head}</th>`)}</tr>${body}</table>`
}

function shaded(difference: ReportedDifference, side: 'before' | 'after'): Markup {
  const parts = partsOf(difference, side)
  return markup`${parts.map(({ text, isExcused }) => (isExcused ? markup`<mark title="excused">${text}</mark>` : text))}`
}

/** `headline` is the reason of the whole report, which a step does not repeat. */
function stepHtml(step: StepResult, headline: string | undefined): Markup {
  const { verdict, tookMs, values, moreDifferences } = step
  const { differences = [], toolChanges = [], unchecked = [], evals = [] } = step
  const reason = headline?.includes(`${resultTitle(step)}: ${step.reason}`) ? undefined : step.reason
  const isScenario = step.line !== undefined
  const changes = toolChanges.map(({ tool, isBreaking, message }) => {
    const word = isBreaking ? 'breaking' : 'harmless'
    return markup`<p><b class="${word}">${word}</b> ${tool}: ${message}</p>`
  })
  const rows = table(
    isScenario ? ['Path', 'Expected', 'Got'] : ['Path', 'Recorded', 'Now'],
    differences,
    (difference) => [
      `${difference.path} (${difference.line === undefined ? difference.kind : `line ${difference.line}`})`,
      shaded(difference, 'before'),
      difference.expected === undefined ? shaded(difference, 'after') : describeDifference(difference),
    ],
  )
  const facts = [tookMs !== undefined && formatDuration(tookMs), values && describeValues(values)].filter(Boolean)
  const passedOver = unchecked.map((entry) => markup`<p><small>${describeUnchecked(entry)}</small></p>`)
  return markup`<div class="step"><b class="${step.lacksBaseline ? 'warn' : verdict}">${VERDICT_MARKS[verdict]} ${verdictWord(verdict, isScenario)}</b> ${resultTitle(step)}
<small>${facts.join(' · ')}</small>
${[reason, step.note, ...evals.map(describeEval)].map((text) => text !== undefined && markup`<p>${text}</p>`)}${changes}
${rows}
${moreDifferences !== undefined && markup`<p>${describeUnlisted(step)}</p>`}
${passedOver.length > 0 && markup`<details><summary><small>What was not compared</small></summary>${passedOver}</details>`}</div>\n`
}

function heading(tone: string, word: string, title: string, reason: string | undefined): Markup {
  return markup`<h2><span class="${tone}">${word}</span> ${title}</h2>\n${reason && markup`<p class="${tone}">${reason}</p>`}`
}

function sessionHtml(report: Report): Markup {
  const { session, target, values, problems, remarks, mappings, rules, coverage, run, verdict, updated } = report
  const reason = updated ? undefined : verdict.reason
  const used =
    coverage &&
    markup`<p><small>The frames are in ${run}</small></p><details><summary>Coverage: ${describeCoverage(coverage)}</summary>${unusedIn(coverage).map((item) => markup`<p>never used: ${item}</p>`)}</details>`
  const ids = table(['Id', 'Recorded', 'Now', 'Sent in'], mappings, ({ step, path, from, to, isTrusted, usedAt }) => [
    markup`step ${step}, ${path} ${isTrusted && markup`<b class="trusted">taken on trust</b>`}`,
    from,
    to,
    usedAt.map((place) => `step ${place.step}, ${place.path}`).join('; '),
  ])
  const uses = table(['Rule', 'In this run'], rules, (use) => [
    `${use.rule}. ${use.description}`,
    markup`<span class="${use.matched === 0 && 'trusted'}">${describeUse(use)}</span>`,
  ])
  return markup`${heading(updated ? 'warn' : presentVerdict(verdict).tone, outcomeWord(report), session, reason)}
<p>Against ${target}. ${describeCounts(report)}. ${describeValues(values)}.</p>
${problems.map((problem) => problem !== reason && markup`<p class="failed">${problem}</p>`)}
${remarks.map((remark) => markup`<p><small>${remark}</small></p>`)}${eachAs(resultsOf(report), (step) => stepHtml(step, reason))}
${ids}${uses}${used}`
}

export function htmlReport(reports: Report[], verdict?: Verdict): Iterable<string> {
  const whole = verdict && hasOwnReason(verdict, reports) ? presentVerdict(verdict) : undefined
  const isReplay = reports.every(({ scenario }) => scenario === undefined)
  const title = isReplay ? 'Wirescope replay' : 'Wirescope scenarios'
  return markup`<!doctype html>
<html lang="en"><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}</title><style>${STYLE}</style>
<h1>${title}</h1><p>${describeSessions(reports)} ${isReplay && markup`<small>What is <mark>shaded</mark> was excused, or is a linked id.</small>`}</p>
${whole && heading(whole.tone, whole.word, 'The run as a whole', verdict?.reason)}${reports.map(sessionHtml)}</html>\n`.pieces()
}
