/** A replay's document as a scenario sees it: the parts that `$.json`, `$.text` and `$.error` hold, and the rest. */
import { type Address, printPath, valueAt, withValueAt } from '@shared/diff/path'
import { asArray, asObject, type Json, type JsonObject } from '@shared/json/value'
import { listNameOf, LISTS } from '@shared/lists'
import type { Reply } from '../protocol/reply'
import type { Ask } from '../session/step'
import { documentOf } from './document'
import { twinsIn } from './twins'

const STRUCTURED = ['result', 'structuredContent']

export interface Part {
  /** Where it is in the document. */
  at: Address
  /** Where a scenario finds it, such as `json`. */
  view: Address
  /** It is a text that repeats the structured content. */
  isTwin?: boolean
}

/** A scenario's roots are asked for at any time, so they are no part of a step. */
export function wholeOf(
  method: string,
  answer: Reply | undefined,
  asked: Array<Pick<Ask, 'method' | 'params'>>,
): JsonObject {
  const asks = asked.filter((ask) => ask.method !== 'roots/list').map((ask, order) => ({ ...ask, order }))
  return documentOf(method, { answer, asks })
}

function textPlaces(document: JsonObject): Address[] {
  const blocks = (key: string, ...inner: string[]): Address[] =>
    asArray(valueAt(document, ['result', key])).map((_, at) => ['result', key, at, ...inner, 'text'])
  const all = [...blocks('content'), ...blocks('contents'), ...blocks('messages', 'content')]
  return all.filter((address) => valueAt(document, address) !== undefined)
}

export function partsOf(method: string, document: JsonObject): Part[] {
  if (document.has('error')) return [{ at: ['error'], view: ['error'] }]
  const list = listNameOf(method)
  const main = list ? ['result', LISTS[list].key] : STRUCTURED
  const parts: Part[] = valueAt(document, main) === undefined ? [] : [{ at: main, view: ['json'] }]
  const twins = twinsIn(document)
  for (const { text, data } of twins)
    parts.push({ at: text, view: ['json', ...data.slice(STRUCTURED.length)], isTwin: true })
  const [text, ...others] = textPlaces(document)
  if (!text || others.length > 0 || twins.length > 0) return parts
  if (typeof valueAt(document, text) === 'string') return [...parts, { at: text, view: ['text'] }]
  return parts.length === 0 ? [{ at: text, view: ['json'] }] : parts
}

/** The document, with the path of each part in that part's place. */
export const restOf = (document: JsonObject, parts: Part[]): JsonObject =>
  asObject(parts.reduce<Json>((rest, { at, view }) => withValueAt(rest, at, printPath(view)), document))
