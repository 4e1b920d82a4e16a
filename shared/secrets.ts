/** Which names hold credentials, and the marks that stand in a redacted one's place. */
import { asString, type Json, kindOfJson } from './json/value'
import { labelOf, type Secrecy } from './secret-names'

export const MASK = '***'

export function secrecyOf(name: string): Secrecy | undefined {
  const label = labelOf(name)
  return label?.isFaint ? undefined : label?.secrecy
}

/** Whether the name of a variable, header, flag or parameter says that its value is a credential. */
export const isSecretName = (name: string): boolean => secrecyOf(name) !== undefined

export type MarkedType = 'string' | 'number' | 'boolean' | 'array' | 'object'

/**
 * What stands in a secret's place. Each secret has its own number, so a replay can still follow it. A mark is always
 * text, so one that replaces another type of value names that type: `***2***:number`.
 */
export const redactedMark = (number: number, type: MarkedType = 'string'): string =>
  `${MASK}${number}${MASK}${type === 'string' ? '' : `:${type}`}`

/** Finds a mark of any type in a text. */
export const REDACTED = /\*\*\*\d+\*\*\*/

const WHOLE_MARK = /^\*\*\*\d+\*\*\*(?::(number|boolean|array|object))?$/

/** The type of the value that this replaced, when it is one mark and nothing else. */
export function markedType(value: Json | undefined): MarkedType | undefined {
  const match = WHOLE_MARK.exec(asString(value) ?? '')
  return match ? ((match[1] ?? 'string') as MarkedType) : undefined
}

/** Whether a value is of the type that a whole mark replaced. Null never is: it is not redacted. */
export const fitsMark = (mark: Json, value: Json): boolean =>
  markedType(mark) === (markedType(value) ?? kindOfJson(value))
