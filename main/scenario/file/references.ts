/** A variable with more after its name: a member, as in `${item.id}`, or a type, as in `${id:text}`. */
import { type Address, valueAt } from '@shared/diff/path'
import { UserError } from '@shared/errors'
import { asObject, type Json } from '@shared/json/value'
import { nearestWord } from '@shared/nearest'
import { Cell, isJsonNumberText, typed } from './cells'
import { asText } from './variables'

const MEMBER = /\.([^.[\]]+)|\[(\d+)\]/g

export interface Reference {
  variable: string
  members: Address
  type: 'text' | 'number' | undefined
}

/** A variable's own name may hold dots, so the longest name that is known is the one that is meant. */
export function referenceOf(name: string, isKnown: (variable: string) => boolean): Reference | undefined {
  if (isKnown(name)) return { variable: name, members: [], type: undefined }
  const type = /:(text|number)$/.exec(name)?.[1] as Reference['type']
  const path = type ? name.slice(0, -type.length - 1) : name
  const ends = [...Array.from(path.matchAll(/[.[]/g), ({ index }) => index), path.length]
  const end = ends.findLast((at) => isKnown(path.slice(0, at)))
  const rest = path.slice(end)
  if (end === undefined || rest.replace(MEMBER, '') !== '') return undefined
  const members = Array.from(rest.matchAll(MEMBER), ([, key, index]) => key ?? Number(index))
  return { variable: path.slice(0, end), members, type }
}

/** `value` is that of the reference's variable. It throws a UserError if that has no such member, or is no number. */
export function valueOf(name: string, { members, type }: Reference, value: Json | Cell): Json | Cell {
  let found = value
  if (members.length > 0) {
    const whole = typed(value, ['object', 'array'])
    const part = valueAt(whole, members)
    if (part === undefined) {
      const nearest = nearestWord(String(members.at(-1)), asObject(valueAt(whole, members.slice(0, -1))).keys())
      throw new UserError(
        `There is no \${${name}}.${nearest === undefined ? '' : ` The nearest name is "${nearest}".`}`,
      )
    }
    found = part
  }
  if (type === undefined) return found
  const text = found instanceof Cell ? found.text : asText(found)
  if (type === 'text') return text
  if (isJsonNumberText(text)) return { number: text }
  throw new UserError(`The value of \${${name}} is not a number.`)
}
