/**
 * What has been entered in a form. It holds text, so a half-typed number survives, and absent differs from empty. It
 * knows no schema: `read.ts` lays it over one.
 */
import { compactJson } from '../json/format'
import { type JsonText, quote } from '../json/text'
import { JsonSyntaxError, parseJson } from '../json/value'

/** Undefined is a field that has not been touched. */
export type Draft =
  | undefined
  /** Left out on purpose, whatever its default. */
  | { kind: 'absent' }
  /** A finished value, on one line. It is sent as it is spelt, and taken apart only when a part of it is edited. */
  | { kind: 'value'; json: JsonText }
  | { kind: 'string' | 'number' | 'json'; text: string }
  | { kind: 'list'; items: Draft[] }
  /** In the order in which they are sent. */
  | { kind: 'object'; members: Member[] }
  /** Each variant keeps its own draft, so that looking at another loses nothing. */
  | { kind: 'union'; chosen: number; drafts: Draft[] }

export interface Member {
  key: string
  draft: Draft
  /** Entered in a field that the schema names, under a key that the user typed, or as part of a JSON text. */
  origin: 'field' | 'key' | 'json'
}

export const ABSENT: Draft = { kind: 'absent' }
export const EMPTY_OBJECT: Draft = { kind: 'object', members: [] }

export const draftOf = (json: JsonText): Draft => ({ kind: 'value', json })

export const joinMembers = (pairs: Array<[key: string, text: string | undefined]>): string =>
  `{${pairs.flatMap(([key, text]) => (text === undefined ? [] : `${quote(key)}:${text}`)).join(',')}}`

/** All that has been entered, without any default. It is no JSON while something in it is half typed. */
export function textOf(draft: Draft): string | undefined {
  switch (draft?.kind) {
    case undefined:
    case 'absent':
      return undefined
    case 'value':
      return draft.json
    case 'string':
      return quote(draft.text)
    case 'number':
      return draft.text.trim()
    case 'json':
      return syntaxProblem(draft.text) ? draft.text : compactJson(draft.text)
    case 'list':
      return `[${draft.items.flatMap((item) => textOf(item) ?? []).join(',')}]`
    case 'object':
      return joinMembers(draft.members.map(({ key, draft: item }) => [key, textOf(item)]))
    case 'union':
      return textOf(draft.drafts[draft.chosen])
  }
}

export function syntaxProblem(text: string): string | undefined {
  try {
    parseJson(text)
    return undefined
  } catch (error) {
    if (error instanceof JsonSyntaxError) return `This is not JSON: ${error.message}.`
    throw error
  }
}
