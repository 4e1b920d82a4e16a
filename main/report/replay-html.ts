/** One page with no scripts, and nothing to fetch. */
import { formatDuration } from '@shared/format'
import { describeCounts, type Report, type StepResult, stepTitle, VERDICT_MARKS } from '@shared/replay'
import { Markup, markup } from './markup'

const STYLE = new Markup(`
:root { color-scheme: light dark; font: 14px/1.5 system-ui, sans-serif; --line: light-dark(#dde1e6, #343a44); }
body { max-width: 1100px; margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere; }
h2 { margin: 2em 0 0; font-size: 1.15em; }
p { margin: 0.3em 0; white-space: pre-wrap; }
table { width: 100%; margin: 0.5em 0; border-collapse: collapse; table-layout: fixed; font: 12px ui-monospace, monospace; }
th, td { padding: 4px 8px; border: 1px solid var(--line); text-align: left; vertical-align: top; }
.step { padding: 6px 0; border-top: 1px solid var(--line); }
.same, .PASS { color: light-dark(#14733f, #5fd39a); }
.changed, .failed, .FAIL, .breaking { color: light-dark(#bf2a24, #f7847c); }
.skipped, .uncompared, small { color: light-dark(#59626e, #98a1ae); }`)

function table(heads: string[], rows: Array<Array<string | number | undefined>>): Markup | undefined {
  if (rows.length === 0) return undefined
  const body = rows.map((cells) => markup`<tr>${cells.map((cell) => markup`<td>${cell}</td>`)}</tr>`)
  return markup`<table><tr>${heads.map((head) => markup`<th>${head}</th>`)}</tr>${body}</table>`
}

function stepHtml(step: StepResult): Markup {
  const { verdict, tookMs, differences = [], moreDifferences, toolChanges = [] } = step
  const changes = toolChanges.map(({ tool, isBreaking, message }) => {
    const word = isBreaking ? 'breaking' : 'harmless'
    return markup`<p><b class="${word}">${word}</b> ${tool}: ${message}</p>`
  })
  return markup`<div class="step"><b class="${verdict}">${VERDICT_MARKS[verdict]} ${verdict}</b> ${step.step}. ${stepTitle(step)}
<small>${tookMs !== undefined && formatDuration(tookMs)}</small>
${[step.reason, step.note].map((text) => text !== undefined && markup`<p>${text}</p>`)}${changes}
${table(
  ['Path', 'Recorded', 'Now'],
  differences.map(({ kind, path, before, after }) => [`${path} (${kind})`, before, after]),
)}
${moreDifferences !== undefined && markup`<p>And ${moreDifferences} more differences.</p>`}</div>\n`
}

export function htmlReport(reports: Report[]): string {
  const sections = reports.map((report) => {
    const word = report.passed ? 'PASS' : 'FAIL'
    return markup`<h2><span class="${word}">${word}</span> ${report.session}</h2>
<p>Against ${report.target}. ${describeCounts(report)}.</p>
${report.problems.map((problem) => markup`<p class="failed">${problem}</p>`)}${report.steps.map(stepHtml)}
${table(
  ['Handle', 'Recorded', 'Now'],
  report.mappings.map(({ step, path, from, to }) => [`step ${step}, ${path}`, from, to]),
)}`
  })
  const passed = reports.filter((report) => report.passed).length
  return markup`<!doctype html>
<html lang="en"><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Wirescope replay</title><style>${STYLE}</style>
<h1>Wirescope replay</h1><p>${passed} of ${reports.length} passed.</p>
${sections}</html>\n`.text
}
