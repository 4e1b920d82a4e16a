/** What is compared of a call: its answer and the server's requests, without the protocol's bookkeeping. */
import type { Leeway } from '@shared/diff/diff'
import { finder } from '@shared/diff/path'
import type { JsonText } from '@shared/json/text'
import {
  asArray,
  asObject,
  isJsonNumber,
  isJsonObject,
  type Json,
  type JsonObject,
  kindOfJson,
  parseJson,
  tryParseJson,
} from '@shared/json/value'
import { listNameOf, LISTS } from '@shared/lists'
import { withoutBookkeeping } from '@shared/meta'
import type { Rule } from '@shared/replay'
import { MODERN_CODES } from '../protocol/results'
import type { Observation } from '../session/step'

const RESULT_BOOKKEEPING = ['nextCursor', 'requestState', 'resultType', 'ttlMs', 'cacheScope']

/** `acrossEras`: the two sides speak different eras, so what only one era has is left out. */
export function documentOf(method: string, { answer, asks }: Observation, acrossEras: boolean): JsonObject {
  const document: JsonObject = new Map()
  if (answer && 'result' in answer) {
    const result = parseJson(
      withoutBookkeeping(answer.result, [...RESULT_BOOKKEEPING, ...(method.startsWith('tasks/') ? ['taskId'] : [])]),
    )
    document.set('result', result)
    for (const key of ['content', 'contents', 'messages']) openJsonTexts(asObject(result).get(key))
    if (method === 'tasks/list')
      for (const task of asArray(asObject(result).get('tasks'))) asObject(task).delete('taskId')
    if (method === 'tools/list' && acrossEras)
      for (const tool of asArray(asObject(result).get('tools'))) asObject(tool).delete('execution')
  } else if (answer) {
    const error = parseJson(answer.error)
    const code = asObject(error).get('code')
    if (acrossEras && isJsonNumber(code))
      asObject(error).set('code', { number: MODERN_CODES.get(code.number) ?? code.number })
    document.set('error', error)
  }
  if (asks.length > 0)
    document.set(
      'asked',
      asks.map(
        ({ method, params }) =>
          new Map([
            ['method', method],
            ['params', askedParams(params)],
          ]),
      ),
    )
  return document
}

export function askedParams(params: JsonText = '{}'): Json {
  const bare = parseJson(withoutBookkeeping(params, ['elicitationId', 'task']))
  if (asObject(bare).get('mode') === 'form') asObject(bare).delete('mode')
  return bare
}

/** Servers put JSON in text content, and a difference inside it deserves a path of its own. */
function openJsonTexts(content: Json | undefined): void {
  if (Array.isArray(content)) for (const item of content) openJsonTexts(item)
  if (!isJsonObject(content)) return
  const text = content.get('text')
  if (typeof text === 'string' && /^\s*[{[]/.test(text)) content.set('text', tryParseJson(text) ?? text)
  for (const key of ['content', 'resource']) openJsonTexts(content.get(key))
}

/** Changes a document as the rules say, and marks in `leeway` the nodes that are compared differently. */
export function applyRules(method: string, document: JsonObject, rules: Rule[], leeway: Leeway): void {
  const list = listNameOf(method)
  const items = list && asObject(document.get('result')).get(LISTS[list].key)
  if (list && items) leeway.keys.set(items, LISTS[list].id)

  const find = finder(document)
  for (const rule of rules) {
    for (const { value, set } of 'path' in rule ? find(rule.path) : []) {
      if (rule.rule === 'ignore') set(undefined)
      else if (rule.rule === 'type') set(`‹any ${kindOfJson(value)}›`)
      else if (rule.rule === 'unordered') leeway.unordered.add(value)
      else if (rule.rule === 'tolerance') leeway.tolerances.set(value, rule.within)
      else if (rule.rule === 'regex') {
        const text = isJsonNumber(value) ? value.number : value
        const masked = typeof text === 'string' ? text.replace(new RegExp(rule.pattern, 'g'), '‹matched›') : text
        if (masked !== text) set(masked)
      }
    }
  }
}
