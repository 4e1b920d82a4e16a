/** The validator's faults, in words for the person who typed the value. Its own are terse, and two are wrong. */
import { countOf } from '@shared/format'
import { AJV_FORMAT } from './ajv-reading'

const KINDS: Record<string, string | undefined> = {
  string: 'text',
  number: 'a number',
  integer: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
}

/** `said` is the validator's sentence, which ends with the schema's bound, or quotes the names. */
export function faultWords(keyword: string, said: string): string {
  const bound = /(-?[\d.]+(?:[eE][+-]?\d+)?)\D*$/.exec(said)?.[1]?.replace(/\.$/, '') ?? ''
  const [first = '', ...others] = Array.from(said.matchAll(/"([^"]*)"/g), ([, name = '']) => name)
  const count = (noun: string): string => countOf(Number(bound), noun)
  const wanted = others.map((type) => KINDS[type] ?? type).join(' or ')
  const words: Record<string, string | undefined> = {
    type: `It must be ${wanted || 'of a type that the schema fails to name'}, not ${first === 'boolean' ? 'a boolean' : (KINDS[first] ?? first)}.`,
    minimum: `It must be ${said.includes('equal') ? 'more than' : 'at least'} ${bound}.`,
    maximum: `It must be ${said.includes('equal') ? 'less than' : 'at most'} ${bound}.`,
    exclusiveMinimum: `It must be more than ${bound}.`,
    exclusiveMaximum: `It must be less than ${bound}.`,
    multipleOf: `It must be a multiple of ${bound}.`,
    minLength: `It must have at least ${count('character')}.`,
    maxLength: `It must have at most ${count('character')}.`,
    minItems: `It must have at least ${count('item')}.`,
    maxItems: `It must have at most ${count('item')}.`,
    minProperties: `It must have at least ${count('member')}.`,
    maxProperties: `It must have at most ${count('member')}.`,
    uniqueItems: 'Two of its items are the same.',
    pattern: 'It does not match the pattern.',
    format: `It is not in the format ${first.replace(AJV_FORMAT, '')}.`,
    const: said.replace(/^Instance does not match/, 'It must be'),
    enum: said.replace(/^Instance does not match any of \[(.*)\]/s, 'It must be one of $1'),
    anyOf: 'It fits none of the allowed forms.',
    oneOf: `It fits ${bound === '0' ? 'none' : 'more than one'} of the allowed forms.`,
    not: 'The schema does not allow this.',
  }
  return words[keyword] ?? said.replace(/^(?:Instance|Array)/, 'It')
}
