/** Does a tool refuse missing, mistyped and out-of-range arguments, and live? */
import { UserError } from '@shared/errors'
import { countOf } from '@shared/format'
import { type JsonObject, printJson } from '@shared/json/value'
import type { RequestResult } from '../../client/peer'
import { type Breach, describeChange } from '../changes'
import { edgeInputs, type Input } from '../inputs'
import { isSymptom, reactionTo, wordsOf } from '../symptoms'
import type { Tool } from '../tool'
import { call, type Conclusion, found, inconclusive, isAccepted, type Plan, type Probing } from './probe'

const BREACHES: Array<Breach | undefined> = ['missing', 'type', 'range']
const MOST_OF_A_KIND = 4

/** Invalid inputs, by what is wrong with each. */
function attemptsOn(tool: Tool): Array<[what: string, input: Input]> {
  if (tool.problem) throw new UserError(tool.problem)
  const attempts = BREACHES.flatMap((breach) => {
    const ofKind = new Map<string, Input>()
    for (const input of edgeInputs(tool, (change) => change.breach === breach && !ofKind.has(describeChange(change)))) {
      if (input.change) ofKind.set(describeChange(input.change), input)
      if (ofKind.size === MOST_OF_A_KIND) break
    }
    return [...ofKind]
  })
  if (attempts.length === 0) throw new UserError('Its schema rules nothing out.')
  return attempts
}

async function run(probing: Probing, tool: Tool, attempts: Array<[string, Input]>): Promise<Conclusion> {
  const { name } = tool
  const crash = (what: string, { id }: RequestResult): Conclusion =>
    found(probing, 'crashes-on-arguments', name, id, `The server went down when ${name} was called with ${what}.`)
  /** A tool that fails whatever it is given must not be praised for refusing. */
  const control = async (when: string): Promise<Conclusion | undefined> => {
    const result = await call(probing, name, tool.control)
    if (probing.connection.loss) return crash('valid arguments', result)
    const message = `A valid call failed ${when}, so a refusal proves nothing. Give arguments that work.`
    return isAccepted(result) ? undefined : inconclusive(`${message} ${wordsOf(result).slice(0, 300)}`)
  }

  // A crash or an acceptance is a finding even when the control has failed.
  let conclusion = await control('at the start')
  if (probing.connection.loss && conclusion) return conclusion
  let internalErrors = 0
  for (const [what, input] of attempts) {
    const result = await call(probing, name, input.args)
    if (probing.connection.loss) return crash(what, result)
    const reaction = reactionTo(tool, input, result)
    if (result.status === 'failed' || reaction === 'unjudged') return conclusion ?? inconclusive(wordsOf(result))
    const accepted = `${name} accepted a call with ${what}.`
    if (isAccepted(result))
      conclusion = found(probing, 'accepts-invalid-arguments', `${name} ${what}`, result.id, accepted)
    else if (isSymptom(reaction)) internalErrors++
  }
  const how = internalErrors > 0 ? `, ${internalErrors} of them with an internal error` : ''
  conclusion ??= await control('at the end')
  return conclusion ?? { outcome: 'passed', message: `It refused ${countOf(attempts.length, 'bad call')}${how}.` }
}

export function planArguments(probing: Probing, tool: Tool): Plan {
  const about = { probe: 'arguments', tool: tool.name } as const
  const line = (what: string, args: JsonObject): string =>
    `Call ${tool.name} with ${what}: ${printJson(args).slice(0, 200)}`
  try {
    const attempts = attemptsOn(tool)
    const lines = [
      line('valid arguments, first and last', tool.control),
      ...attempts.map(([what, { args }]) => line(what, args)),
    ]
    return { ...about, lines, run: () => run(probing, tool, attempts) }
  } catch (error) {
    if (!(error instanceof UserError)) throw error
    return { ...about, lines: [], run: async () => inconclusive(error.message) }
  }
}
