/** What the user has entered: the form's draft or the editor's text, whichever was changed last. */
import { type Draft, draftOf, syntaxProblem } from '@shared/form/draft'
import { type Form, readForm } from '@shared/form/read'
import { compactJson, prettyJson } from '@shared/json/format'
import type { Json } from '@shared/json/value'

export type Entry = { draft: Draft } | { json: string }

/** The form that an entry gives. It has no `field` while the editor's text is not JSON. */
export type EntryForm = Omit<Form, 'field'> & Partial<Pick<Form, 'field'>>

export const BLANK_ENTRY: Entry = { draft: undefined }

export const prettyIfJson = (text: string): string => (syntaxProblem(text) ? text : prettyJson(text))

export const entryOfJson = (text: string): Entry => ({ json: prettyIfJson(text) })

export function readEntry(entry: Entry, schema: Json): EntryForm {
  if ('draft' in entry) return readForm(schema, entry.draft)
  const problem = syntaxProblem(entry.json)
  return problem
    ? { text: undefined, errors: new Map([['', problem]]) }
    : readForm(schema, draftOf(compactJson(entry.json)))
}
