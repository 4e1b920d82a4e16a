/** What the user has entered: the form's draft or the editor's text, whichever was changed last. */
import { build, type Built, type Draft, draftOf, syntaxProblem } from '@shared/form/draft'
import { compactJson, prettyJson } from '@shared/json/format'
import { type Json, tryParseJson } from '@shared/json/value'

export type Entry = { draft: Draft } | { json: string }

export const BLANK_ENTRY: Entry = { draft: undefined }

export const entryOfJson = (text: string): Entry => ({ json: syntaxProblem(text) ? text : prettyJson(text) })

export function builtOf(entry: Entry, schema: Json): Built {
  if ('draft' in entry) return build(schema, entry.draft)
  const problem = syntaxProblem(entry.json)
  return problem
    ? { text: undefined, errors: new Map([['', problem]]) }
    : { text: compactJson(entry.json), errors: new Map() }
}

/** `broken` is a text that is not JSON, and so cannot be put in a form. */
export function draftIn(entry: Entry, schema: Json): Draft | 'broken' {
  if ('draft' in entry) return entry.draft
  const value = tryParseJson(entry.json)
  if (value === undefined) return 'broken'
  return value instanceof Map && value.size === 0 ? undefined : draftOf(value, schema, schema)
}
