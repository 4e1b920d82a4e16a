/** What `wirescope test --generate` prints. */
import { countOf, oneLine } from '@shared/format'
import { FAULT_TITLES, type FoundFault, type GenerateResult, type TestedTool } from '@shared/generate'
import { prettyJson } from '@shared/json/format'
import { type JsonText, withMembers } from '@shared/json/text'
import { leadOf } from '@shared/verdict'

const SHOWN = { calls: 5, stderr: 12, characters: 400 }

const indented = (line: string): string => `  ${line}`

function faultLines(fault: FoundFault): string[] {
  const { calls, stderr = '', scenario } = fault
  const details: string[] = []
  if (calls.length > 1)
    details.push(`It takes ${calls.length} calls${calls.length > SHOWN.calls ? ', which end with' : ''}:`)
  for (const { args, validity } of calls.slice(-SHOWN.calls)) details.push(`${validity} input: ${args}`)
  if (!fault.shrunk)
    details.push(fault.reproduced ? 'A smaller input may do the same.' : 'It could not be brought about again.')
  const output = stderr.split(/\r?\n/).filter((line) => line.trim() !== '')
  for (const line of output.slice(-SHOWN.stderr)) details.push(`stderr: ${line}`)
  if (scenario)
    details.push(`scenario: ${scenario}${fault.isNewScenario ? '' : ' (already there, and left as it was)'}`)
  return [`${FAULT_TITLES[fault.kind]}. ${fault.message}`, ...details.map(indented)]
}

export function toolText(tested: TestedTool, mask: (text: string) => string): string {
  const { tool, outcome, problem, sent, accepted, faults } = tested
  const total = sent.valid + sent.invalid + sent.doubtful
  const counts = `${sent.valid} valid (${accepted} got a result), ${sent.invalid} invalid, ${sent.doubtful} doubtful`
  const details = [`control: ${tested.control}`]
  if (total > 0) details.push(`${countOf(total, 'input')}: ${counts}`)
  if (problem) details.push(problem)
  if (tested.hasBadControl) details.push('If the control needs other arguments, give them with --args.')
  details.push(...faults.flatMap(faultLines), ...tested.notes)
  const word = { passed: 'passed', failed: countOf(faults.length, 'fault'), 'not-tested': 'not tested' }[outcome]
  return [`${tool}: ${word}`, ...details.map(indented)]
    .map((line) => `${oneLine(mask(line), SHOWN.characters)}\n`)
    .join('')
}

export function summaryText({ passed, verdict, tools, seed, session }: GenerateResult, details: string): string {
  const count = (wanted: TestedTool['outcome']): number => tools.filter(({ outcome }) => outcome === wanted).length
  const untested = count('not-tested') > 0 ? `, and ${count('not-tested')} could not be tested` : ''
  const lines = passed ? [] : [leadOf(verdict)]
  if (details !== '') lines.push(details.slice(0, -1))
  if (tools.length > 0)
    lines.push(
      `${count('passed')} of ${countOf(tools.length, 'tool')} passed${untested}. To repeat this run, add --seed ${seed}.`,
    )
  return `${[...lines, `Session: ${oneLine(session, Infinity)}`].join('\n')}\n`
}

/** Arguments are put in as the text that they are, so that their numbers stay exact. */
export function reportJson(result: GenerateResult): string {
  const list = (items: JsonText[]): JsonText => `[${items.join()}]`
  const faultJson = (fault: FoundFault): JsonText => {
    const calls = fault.calls.map((call) => withMembers(JSON.stringify(call), { args: call.args }))
    return withMembers(JSON.stringify(fault), { calls: list(calls), original: fault.original })
  }
  const tools = result.tools.map((tool) =>
    withMembers(JSON.stringify(tool), { control: tool.control, faults: list(tool.faults.map(faultJson)) }),
  )
  return `${prettyJson(withMembers(JSON.stringify(result), { tools: list(tools) }))}\n`
}
