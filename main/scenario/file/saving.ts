/** Takes from an answer the values that a step saves. */
import { literal, VALUE } from '@shared/diff/template'
import type { Period } from '@shared/diff/times'
import { UserError } from '@shared/errors'
import type { Json } from '@shared/json/value'
import { escapeRegExp } from '@shared/regexp'
import { linkedTexts } from '../../replay/under-rules'
import { textOf } from '../../replay/words'
import type { Show } from './at-path'
import { Cell } from './cells'
import { partOf } from './matchers'
import type { ValueToSave, WrittenStep } from './model'
import { type Lookup, pathWith, splice } from './variables'
import { type Observed, takesEvery } from './views'

/** A value that is undefined was to be saved, and is gone. */
export type Saved = Map<string, Json | Cell | undefined>

export const nothingSaved = ({ save }: WrittenStep): Saved => new Map(save.map(({ name }) => [name, undefined]))

/** Only one value can be meant, so it throws a UserError where there are none or several. */
function valueOfForm(
  part: NonNullable<ValueToSave['part']>,
  whole: Json,
  period: Period | undefined,
  show: Show,
): Json | Cell {
  const { value, template, match } = part
  const found = linkedTexts({ value, template }, textOf(whole) ?? '', period)
  const form = template?.replace(VALUE, () => value ?? VALUE) ?? value ?? ''
  if (match === undefined && found.length > 1)
    throw new UserError(`${show(whole)}, which fits ${show(form)} ${found.length} times`)
  const text = found.at(match === undefined ? 0 : match - Number(match > 0))
  if (text === undefined) throw new UserError(`${show(whole)}, which does not fit ${show(form)}`)
  return template === undefined ? whole : new Cell(text)
}

/** Throws a UserError that says what was there instead. */
export function valueToSave(saved: ValueToSave, { views, period }: Observed, lookUp: Lookup, show: Show): Json | Cell {
  const { path, matches, part, isForEach } = saved
  const { found: slots, gaps, isPlural, isLookUp, doubt } = views.reach(pathWith(path, lookUp))
  if (slots.length > 0 && gaps.length > 0) throw new UserError(`nothing at ${gaps[0]}`)
  const whole = slots.map(({ value }) => value)
  if (part && whole.length > 1) throw new UserError(`${whole.length} values, of which only one can be meant`)
  if (part && whole[0] !== undefined) {
    const fill = (text: string | undefined): string | undefined => text && splice(text, lookUp, literal)
    return valueOfForm({ ...part, value: fill(part.value), template: fill(part.template) }, whole[0], period, show)
  }
  const pattern = matches && splice(matches, lookUp, escapeRegExp)
  const found = pattern ? whole.flatMap((value) => partOf(value, pattern) ?? []).map((text) => new Cell(text)) : whole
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
