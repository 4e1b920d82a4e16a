import { quoteValue } from './compile'
import { FIELDS } from './fields'

export interface Suggestion {
  label: string
  help: string
  /** The whole filter, once this is taken. */
  query: string
}

const MOST_SUGGESTIONS = 12

/** Ways to finish the last term. `seen` holds, by field name, the values that the traffic has. */
export function suggest(query: string, seen: Partial<Record<string, string[]>>): Suggestion[] {
  const term = query.split(/\s/).at(-1)?.replace(/^-/, '') ?? ''
  const before = query.slice(0, query.length - term.length)
  const [, name = '', operator = '', typed = ''] = /^([a-z]+)([:<>]=?)(.*)$/i.exec(term) ?? []
  const field = FIELDS.get(name.toLowerCase())

  if (!field) {
    return [...FIELDS.values()]
      .filter(({ opening }) => opening.startsWith(term.toLowerCase()))
      .map(({ opening, help }) => ({ label: opening, help, query: before + opening }))
  }
  return [...field.values, ...(seen[name.toLowerCase()] ?? [])]
    .filter((value) => value !== typed && value.toLowerCase().includes(typed.toLowerCase()))
    .slice(0, MOST_SUGGESTIONS)
    .map((value) => name + operator + quoteValue(value))
    .map((label) => ({ label, help: '', query: `${before}${label} ` }))
}
