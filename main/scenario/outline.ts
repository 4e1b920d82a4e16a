/** A scenario file as the window lists it. */
import { messageOf, UserError } from '@shared/errors'
import { oneLine } from '@shared/format'
import type { Outline, StepOutline } from '@shared/ipc/scenarios'
import { printJson } from '@shared/json/value'
import { readTextFile } from '../util/text-file'
import type { Expectation, WrittenStep } from './file/model'
import { readScenario } from './file/read'
import { ScenarioFault } from './file/source'
import { asText } from './file/variables'
import { titleOf } from './select'
import { describeServerToApprove, serverOfFile } from './server-of-file'

function describe(expectation: Expectation): string {
  const { kind, operand, isNegated } = expectation
  const shown = kind === 'outcome' || kind === 'type' ? asText(operand) : printJson(operand)
  const words = ['path' in expectation && expectation.path, isNegated && 'not', kind, shown, kind === 'within' && 'ms']
  return oneLine(words.filter(Boolean).join(' '))
}

const outlineOfStep = (step: WrittenStep): StepOutline => ({
  number: step.number,
  line: step.line,
  title: oneLine(titleOf(step)),
  args: step.args === undefined ? undefined : oneLine(printJson(step.args), 2000),
  isFinally: step.isFinally,
  rows: step.rows?.count,
  expectations: step.expectations.map(describe),
  saves: step.save.map(({ name, path }) => ({ name, path })),
})

export async function outlineOf(path: string): Promise<Outline> {
  const outline: Outline = { text: await readTextFile(path), steps: [] }
  try {
    const file = await readScenario(path, [], outline.text)
    Object.assign(outline, { name: file.name, steps: file.steps.map(outlineOfStep) })
    const own = await serverOfFile(file).catch((error: unknown) => {
      outline.serverProblem = messageOf(error)
    })
    if (own)
      outline.server = { name: own.server.name, asks: own.isAgreed ? undefined : describeServerToApprove(own.server) }
  } catch (error) {
    if (!(error instanceof UserError)) throw error
    outline.problem = error.message
    if (error instanceof ScenarioFault && error.file === path)
      outline.problem = error.line ? `Line ${error.line}: ${error.reason}` : error.reason
  }
  return outline
}
