/** `${uuid}`, `${now}` and `${random}` in the arguments that a rules file gives a step. */
import { type Address, valueAt } from '@shared/diff/path'
import type { JsonText } from '@shared/json/text'
import { asString, isJsonObject, type Json, parseJson, printJson } from '@shared/json/value'
import { type Draw, isFresh } from '../run/fresh'
import type { Step } from '../session/step'
import { requestOf, type Seen } from './document'

const VARIABLE = /\$(\$?)\{([^{}]+)\}/g
/** A short word or number may be elsewhere in the session by chance. */
const PARTICULAR = /^(?:.{8,}|(?=.*\p{L})(?=.*[^\p{L}]).{4,})$/su

/** `fresh` pairs each new text with the recorded one, which it stands for from then on. */
export function withFreshValues(step: Step, given: JsonText, draw: Draw): Pick<Seen, 'fresh'> & { filled: JsonText } {
  if (!Array.from(given.matchAll(VARIABLE)).some(([, , name = '']) => isFresh(name))) return { filled: given }
  const fresh: NonNullable<Seen['fresh']> = []
  const recorded = requestOf(step.params)

  function inText(text: string, address: Address): Json {
    const old = asString(valueAt(recorded, address))
    const name = text.slice(2, -1)
    if (text === `\${${name}}` && isFresh(name) && draw(name).isNumber && old === undefined)
      return { number: draw(name).text }
    const to = text.replace(VARIABLE, (whole, escape: string, inner: string) => {
      if (!isFresh(inner)) return whole
      return escape ? whole.slice(1) : draw(inner).text
    })
    if (to !== text && old !== undefined && PARTICULAR.test(old) && !to.includes('${'))
      fresh.push({ address, from: old, to })
    return to
  }
  function visit(value: Json, address: Address): Json {
    if (Array.isArray(value)) return value.map((item, at) => visit(item, [...address, at]))
    if (isJsonObject(value)) return new Map(Array.from(value, ([key, item]) => [key, visit(item, [...address, key])]))
    return typeof value === 'string' ? inText(value, address) : value
  }
  return { filled: printJson(visit(parseJson(given), ['params', 'arguments'])), fresh }
}
