/** Edge cases as whole inputs, each with the validator's word on it. */
import type { Validity } from '@shared/generate'
import { type JsonObject, printJson } from '@shared/json/value'
import { type Change, changesTo, withValue } from './changes'
import type { Tool } from './tool'

export interface Input {
  args: JsonObject
  validity: Validity
  /** What makes it invalid. */
  change?: Change
}

/** Undefined for a change that was meant to fit and does not, such as 2^63 where the maximum is 10. */
export function changed({ judge }: Tool, valid: JsonObject, change: Change): Input | undefined {
  const args = withValue(valid, change.path, change.value)
  const { validity } = judge(args)
  if (validity === 'valid') return { args, validity }
  if (change.breach === undefined) return undefined
  return validity === 'invalid' && change.breach !== 'lenient'
    ? { args, validity, change }
    : { args, validity: 'doubtful' }
}

/**
 * The control with one change each. The first change of every place comes before the second of any, so that a short
 * run reaches every argument. They are the same for every seed.
 */
export function* edgeInputs(tool: Tool, isWanted = (_change: Change): boolean => true): Generator<Input> {
  const { control, sample, schema } = tool
  const places = changesTo(control, schema).map((changes) => ({ valid: control, changes }))
  // The inside of an argument that the control leaves out, or leaves empty, is reached through a sample of it.
  for (const [key, value] of sample) {
    const valid = withValue(control, [key], value)
    const isHollow = /^(?:null|\[\]|\{\})$/.test(printJson(control.get(key) ?? null))
    if (!isHollow || !/^[[{]/.test(printJson(value)) || tool.judge(valid).validity !== 'valid') continue
    for (const changes of changesTo(valid, schema)) if (changes[0]?.path[0] === key) places.push({ valid, changes })
  }

  const seen = new Set([printJson(control)])
  for (let rank = 0; places.some(({ changes }) => rank < changes.length); rank++)
    for (const { valid, changes } of places) {
      const change = changes[rank]
      const input = change && isWanted(change) && changed(tool, valid, change)
      if (!input || seen.has(printJson(input.args))) continue
      seen.add(printJson(input.args))
      yield input
    }
}
