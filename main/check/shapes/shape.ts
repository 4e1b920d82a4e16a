/** A small language for what a JSON value must look like, to the specification and to each official client. */
import { elements, type JsonText, members, stringAt } from '@shared/json/text'
import { MAX_LIST_ITEMS } from '@shared/limits'
import { isModern } from '@shared/revisions'
import type { OfficialClient } from '../official-clients'

export interface Reading {
  revision: string
  /** Without a client, the value must satisfy the specification and both clients. */
  client?: OfficialClient
}

/**
 * Says what is wrong with a value, if anything is, beginning with the path inside it: ".name is missing".
 * A member that is absent is given as the empty text.
 */
export type Shape = (value: JsonText, reading: Reading) => string | undefined

export type Fields = Record<string, Shape>

export function fitting(noun: string, fits: (value: JsonText) => boolean): Shape {
  return (value) => {
    if (value === '') return ' is missing'
    return fits(value) ? undefined : ` should be ${noun}, and is ${value.slice(0, 40)}`
  }
}

export const anything: Shape = () => undefined
export const present = fitting('given', () => true)
export const string = fitting('a string', (value) => value[0] === '"')
export const boolean = fitting('true or false', (value) => value === 'true' || value === 'false')
export const number = fitting('a number', (value) => Number.isFinite(Number(value)))
export const integer = fitting('a whole number', (value) => Number.isSafeInteger(Number(value)))
export const anObject = fitting('an object', (value) => value[0] === '{')
const anArray = fitting('an array', (value) => value[0] === '[')

export const stringThat = (noun: string, fits: (text: string) => boolean): Shape =>
  fitting(noun, (value) => value[0] === '"' && fits(stringAt(value) ?? ''))

export const among = (...choices: string[]): Shape => stringThat(choices.join(' or '), (text) => choices.includes(text))

export const orNull =
  (shape: Shape): Shape =>
  (value, reading) =>
    value === 'null' ? undefined : shape(value, reading)

export const ifPresent =
  (shape: Shape): Shape =>
  (value, reading) =>
    value === '' ? undefined : shape(value, reading)

export const optional = (shape: Shape, ...keys: string[]): Fields =>
  Object.fromEntries(keys.map((key) => [`${key}?`, shape]))

/** A name that ends in ? may be left out. `others` is for the members that are not named. */
export function object(wanted: Fields, others?: Shape): Shape {
  const fields = Object.entries(wanted).map(([name, shape]) =>
    name.endsWith('?') ? { key: name.slice(0, -1), shape: ifPresent(shape) } : { key: name, shape },
  )
  return (value, reading) => {
    if (value[0] !== '{') return anObject(value, reading)
    const given = new Map(members(value))
    for (const { key, shape } of fields) {
      const problem = shape(given.get(key) ?? '', reading)
      if (problem) return `.${key}${problem}`
    }
    if (!others) return undefined
    for (const [key, other] of given) {
      const problem = !fields.some((field) => field.key === key) && others(other, reading)
      if (problem) return `.${key.slice(0, 80)}${problem}`
    }
    return undefined
  }
}

export const record = (item: Shape): Shape => object({}, item)

export function list(item: Shape, most = Infinity): Shape {
  return (value, reading) => {
    if (value[0] !== '[') return anArray(value, reading)
    const items = elements(value, MAX_LIST_ITEMS)
    if (items.length > most) return ` has ${items.length} items, and may have ${most}`
    for (const [at, element] of items.entries()) {
      const problem = item(element, reading)
      if (problem) return `[${at}]${problem}`
    }
    return undefined
  }
}

/** A value that fits none of them is told what it lacks to be the first. */
export function either(first: Shape, ...others: Shape[]): Shape {
  return (value, reading) => {
    const problem = first(value, reading)
    return problem && others.every((shape) => shape(value, reading)) ? problem : undefined
  }
}

export const both =
  (first: Shape, second: Shape): Shape =>
  (value, reading) =>
    first(value, reading) ?? second(value, reading)

/** An object whose shape depends on one of its members. */
export function tagged(tag: string, variants: Fields): Shape {
  const shapes = new Map(Object.entries(variants))
  const unknown = object({ [tag]: among(...shapes.keys()) })
  return (value, reading) => (shapes.get(stringAt(value, tag) ?? '') ?? unknown)(value, reading)
}

export const when =
  (applies: (reading: Reading) => boolean, shape: Shape, otherwise = anything): Shape =>
  (value, reading) =>
    (applies(reading) ? shape : otherwise)(value, reading)

export const byEra = (legacy: Shape, modern: Shape): Shape => when(({ revision }) => isModern(revision), modern, legacy)

/** The specification asks for `shape`, and the clients only for `lenient`. */
export const bySpecification = (shape: Shape, lenient = anything): Shape =>
  when(({ client }) => client === undefined, shape, lenient)

/** One client asks only for `lenient`. */
export const except = (tolerant: OfficialClient, shape: Shape, lenient = anything): Shape =>
  when(({ client }) => client !== tolerant, shape, lenient)

export interface Misfit {
  problem: string
  refusedBy: OfficialClient[]
}

/** What is wrong with a value, and which of these clients refuse it. A value that fits is read only once. */
export function misfitOf(
  shape: Shape,
  value: JsonText,
  revision: string,
  clients: OfficialClient[],
): Misfit | undefined {
  const strictest = shape(value, { revision })
  if (strictest === undefined) return undefined
  const problems = clients.map((client) => shape(value, { revision, client }))
  return { problem: problems.find(Boolean) ?? strictest, refusedBy: clients.filter((_client, at) => problems[at]) }
}
