/** What the user has entered: the form's draft or the editor's text, whichever was changed last. */
import { type Draft, draftOf, syntaxProblem } from '@shared/form/draft'
import { type Form, readForm } from '@shared/form/read'
import { compactJson, prettyJson } from '@shared/json/format'
import type { Json } from '@shared/json/value'

export type Entry = { draft: Draft } | { json: string }

/** It has no `field` while the editor's text is not JSON. */
export type Built = Omit<Form, 'field'> & Partial<Pick<Form, 'field'>>

export const BLANK_ENTRY: Entry = { draft: undefined }

export const entryOfJson = (text: string): Entry => ({ json: syntaxProblem(text) ? text : prettyJson(text) })

export function builtOf(entry: Entry, schema: Json): Built {
  if ('draft' in entry) return readForm(schema, entry.draft)
  const problem = syntaxProblem(entry.json)
  return problem
    ? { text: undefined, errors: new Map([['', problem]]) }
    : readForm(schema, draftOf(compactJson(entry.json)))
}
