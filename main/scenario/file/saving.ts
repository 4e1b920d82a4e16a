/** Takes from an answer the values that a step saves. */
import { UserError } from '@shared/errors'
import type { Json } from '@shared/json/value'
import { escapeRegExp } from '@shared/regexp'
import type { Show } from './at-path'
import { Cell } from './cells'
import { partOf } from './matchers'
import type { ValueToSave, WrittenStep } from './model'
import { type Lookup, pathWith, splice } from './variables'
import { type Observed, takesEvery } from './views'

/** A value that is undefined was to be saved, and is gone. */
export type Saved = Map<string, Json | Cell | undefined>

export const nothingSaved = ({ save }: WrittenStep): Saved => new Map(save.map(({ name }) => [name, undefined]))

/** Throws a UserError that says what was there instead. */
export function valueToSave(saved: ValueToSave, { views }: Observed, lookUp: Lookup, show: Show): Json | Cell {
  const { path, matches, isForEach } = saved
  const { found: slots, gaps, isPlural, isLookUp, doubt } = views.reach(pathWith(path, lookUp))
  if (slots.length > 0 && gaps.length > 0) throw new UserError(`nothing at ${gaps[0]}`)
  const whole = slots.map(({ value }) => value)
  const pattern = matches && splice(matches, lookUp, escapeRegExp)
  const found = pattern ? whole.flatMap((value) => partOf(value, pattern) ?? []).map((part) => new Cell(part)) : whole
  // For `each`, the matches are the list however few they are, unless a filter has picked one list.
  const isOneList = isLookUp && Array.isArray(found[0])
  const isSound = gaps.length === 0 && doubt === undefined && (found.length > 0 || whole.length === 0)
  const isItems = isForEach && isPlural && isSound && !isOneList
  const isList = isItems || found.length > 1 || (found.length === 1 && !pattern && takesEvery(path))
  if (isList) return found.map((value) => (value instanceof Cell ? value.as() : value))
  if (found[0] !== undefined) return found[0]
  if (whole.length === 0) throw new UserError('nothing: the path matches no value')
  throw new UserError(`${show(whole[0] ?? null)}, which does not match ${show(pattern ?? '')}`)
}
