/** What `wirescope test --generate` prints. */
import { countOf, oneLine } from '@shared/format'
import { prettyJson } from '@shared/json/format'
import { objectText, withMembers } from '@shared/json/text'
import { printJson } from '@shared/json/value'
import type { Fault } from '../fuzz/reproduce'
import type { FaultKind } from '../fuzz/symptoms'
import type { ToolReport } from '../fuzz/test-tool'
import type { FaultFile } from '../fuzz/to-scenario'

export interface Reporting {
  files: Map<Fault, FaultFile>
  /** Takes the server's secrets out of a text. */
  mask(text: string): string
}

const TITLES: Record<FaultKind, string> = {
  crash: 'Crash',
  hang: 'Hang',
  'internal-error': 'Internal error',
  'invalid-accepted': 'Invalid input accepted',
  'bad-output': 'Bad output',
}
const SHOWN = { calls: 5, stderr: 12, characters: 400, inJson: 2000 }

function faultLines(fault: Fault, file: FaultFile | undefined): string[] {
  const { symptom, inputs, isReproduced, isShrunk } = fault
  const calls = inputs.slice(-SHOWN.calls).map(({ args, validity }) => `${validity} input: ${printJson(args)}`)
  const stderr = (symptom.stderr ?? '').split(/\r?\n/).filter((line) => line.trim() !== '')
  const details = [
    ...(inputs.length > 1
      ? [`It takes ${countOf(inputs.length, 'call')}${inputs.length > SHOWN.calls ? ', which end with' : ''}:`]
      : []),
    ...calls,
    ...(isShrunk ? [] : [isReproduced ? 'A smaller input may do the same.' : 'It could not be brought about again.']),
    ...stderr.slice(-SHOWN.stderr).map((line) => `stderr: ${line}`),
    ...(file ? [`scenario: ${file.path}${file.isNew ? '' : ' (already there, and left as it was)'}`] : []),
  ]
  return [`${TITLES[symptom.kind]}. ${symptom.message}`, ...details.map((line) => `  ${line}`)]
}

export function toolText(report: ToolReport, { files, mask }: Reporting): string {
  const { tool, outcome, problem, notes, sent, accepted, faults } = report
  const total = sent.valid + sent.invalid + sent.doubtful
  const verdict = { passed: 'passed', failed: countOf(faults.length, 'fault'), 'not-tested': 'not tested' }[outcome]
  const lines = [
    `control: ${printJson(tool.control)}`,
    ...(total > 0
      ? [
          `${countOf(total, 'input')}: ${sent.valid} valid (${accepted} got a result), ${sent.invalid} invalid, ${sent.doubtful} doubtful`,
        ]
      : []),
    ...(problem ? [problem] : []),
    ...(report.hasBadControl ? ['If the control needs other arguments, give them with --args.'] : []),
    ...faults.flatMap((fault) => faultLines(fault, files.get(fault))),
    ...notes,
  ]
  return `${[`${tool.name}: ${verdict}`, ...lines.map((line) => `  ${line}`)].map((line) => oneLine(mask(line), SHOWN.characters)).join('\n')}\n`
}

export function summaryText(reports: ToolReport[], seed: number, session: string): string {
  const count = (wanted: ToolReport['outcome']): number => reports.filter(({ outcome }) => outcome === wanted).length
  const untested = count('not-tested') > 0 ? `, and ${count('not-tested')} could not be tested` : ''
  return `${count('passed')} of ${countOf(reports.length, 'tool')} passed${untested}. To repeat this run, add --seed ${seed}.\nSession: ${oneLine(session, Infinity)}\n`
}

/** Arguments are put in as text, so that their numbers stay exact. */
export function reportJson(
  reports: ToolReport[],
  about: { seed: number; runs: number; session: string },
  { files, mask }: Reporting,
): string {
  const short = (text: string | undefined): string | undefined => text && mask(text).slice(0, SHOWN.inJson)
  const faultJson = (fault: Fault): string => {
    const { symptom, inputs, original, isReproduced: reproduced, isShrunk: shrunk } = fault
    const plain = {
      kind: symptom.kind,
      message: short(symptom.message),
      stderr: short(symptom.stderr),
      reproduced,
      shrunk,
      scenario: files.get(fault)?.path,
    }
    const calls = inputs.map(({ args, validity }) =>
      objectText({ args: printJson(args), validity: JSON.stringify(validity) }),
    )
    return withMembers(JSON.stringify(plain), { calls: `[${calls.join()}]`, original: printJson(original.args) })
  }
  const tools = reports.map(({ tool, outcome, problem, notes, sent, accepted, faults }) =>
    withMembers(JSON.stringify({ tool: tool.name, outcome, problem: short(problem), notes, sent, accepted }), {
      control: printJson(tool.control),
      faults: `[${faults.map(faultJson).join()}]`,
    }),
  )
  const passed = reports.every(({ outcome }) => outcome === 'passed')
  return `${prettyJson(withMembers(JSON.stringify({ passed, ...about }), { tools: `[${tools.join()}]` }))}\n`
}
