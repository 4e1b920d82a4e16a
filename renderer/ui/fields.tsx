import { type ReactNode, useState } from 'react'
import { UserError } from '@shared/errors'
import { formatNumber } from '@shared/format'
import { TextInput } from './inputs'

/** The props of a control that edits a value. */
export interface Bound<Value> {
  value: Value
  onChange: (value: Value) => void
}

/** Gives the props that tie a control to one field of an object. */
export type Bind<Fields> = <Key extends keyof Fields>(key: Key) => Bound<Fields[Key]>

export function bindTo<Fields>(fields: Fields, onChange: (fields: Fields) => void): Bind<Fields> {
  return (key) => ({ value: fields[key], onChange: (value) => onChange({ ...fields, [key]: value }) })
}

/** Takes the item out of the list, or adds it if it is not there. */
export const toggled = <Item,>(items: Item[], item: Item): Item[] =>
  items.includes(item) ? items.filter((other) => other !== item) : [...items, item]

/** Reads a number above zero from what the user typed. A blank text gives undefined. */
export function parsePositive(
  text: string,
  what: string,
  { isWhole = false, most = Infinity } = {},
): number | undefined {
  if (text.trim() === '') return undefined
  const value = Number(text)
  if (value > most) throw new UserError(`${what} can be at most ${formatNumber(most)}.`)
  if (value > 0 && (isWhole ? Number.isSafeInteger(value) : Number.isFinite(value))) return value
  throw new UserError(`${what} must be a ${isWhole ? 'whole ' : ''}number above zero, not "${text.trim()}".`)
}

export function parsePort(text: string | undefined, what: string): number | undefined {
  if (!text) return undefined
  if (/^\d+$/.test(text) && Number(text) > 0 && Number(text) < 65536) return Number(text)
  throw new UserError(`${what} must be a number from 1 to 65535.`)
}

interface NumberField {
  /** Throws a UserError that names the field, if its text is not a number above zero. */
  read(): number | undefined
  input: ReactNode
}

export function useNumberField(
  label: string,
  initial: number | undefined,
  { placeholder = '', isWhole = false } = {},
): NumberField {
  const [text, setText] = useState(String(initial ?? ''))
  return {
    read: () => parsePositive(text, `“${label}”`, { isWhole }),
    input: <TextInput label={label} placeholder={placeholder || undefined} value={text} onChange={setText} />,
  }
}
