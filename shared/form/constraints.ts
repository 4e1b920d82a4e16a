import { oneLine } from '../format'
import { plainText, type Shape } from './shape'

const WORDS: Record<string, (value: string) => string> = {
  format: (value) => value,
  minimum: (value) => `≥ ${value}`,
  exclusiveMinimum: (value) => `> ${value}`,
  maximum: (value) => `≤ ${value}`,
  exclusiveMaximum: (value) => `< ${value}`,
  multipleOf: (value) => `in steps of ${value}`,
  minLength: (value) => `length ≥ ${value}`,
  maxLength: (value) => `length ≤ ${value}`,
  minItems: (value) => `items ≥ ${value}`,
  maxItems: (value) => `items ≤ ${value}`,
  pattern: (value) => `/${value}/`,
}
/** Zod gives every integer these bounds, which say nothing. */
const SAFE_LIMIT = /^-?9007199254740991$/

/** What a field's schema asks of its value, in a few words. */
export function constraintsOf(shape: Shape): string {
  const words = Object.entries(WORDS).flatMap(([keyword, word]) => {
    const value = shape.keywords.get(keyword)
    return value === undefined || SAFE_LIMIT.test(plainText(value)) ? [] : word(oneLine(plainText(value), 80))
  })
  const type = shape.kind === 'number' && (shape.isInteger ? 'integer' : 'number')
  return [type, ...words, shape.keywords.get('deprecated') === true && 'deprecated'].filter(Boolean).join(', ')
}
