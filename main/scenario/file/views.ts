/** What a step's paths are taken in. Each view is parsed only when a path needs it. */
import { type Address, checkPath, finder, valueAt } from '@shared/diff/path'
import { type JsonText, member } from '@shared/json/text'
import { type Json, type JsonObject, parseJson } from '@shared/json/value'
import { listNameOf, LISTS } from '@shared/lists'
import { jsonView, textView } from '../../protocol/call-views'
import type { Reply } from '../../protocol/reply'
import { requireExact } from './numbers'

const SEGMENT = /\.([A-Za-z_]\w*)|\[(0|[1-9]\d{0,8})\]/gy
const QUOTED = /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"/g

/** Most paths are plain names and positions, and need no library. */
function addressOf(path: string): Address | undefined {
  const segments = [...path.slice(1).matchAll(SEGMENT)]
  const isWhole = segments.length > 0 && segments.reduce((sum, [text]) => sum + text.length, 1) === path.length
  return isWhole ? segments.map(([, name, index]) => name ?? Number(index)) : undefined
}

export const withoutQuoted = (path: string): string => path.replace(QUOTED, '')

export const mayMatchSeveral = (path: string): boolean => /[*?:,]|\.\./.test(withoutQuoted(path))

export class Views {
  private readonly read = new Map<string, Json | undefined>()

  constructor(private readonly makers: Record<string, () => Json | undefined>) {}

  view(name: string): Json | undefined {
    if (!this.read.has(name) && Object.hasOwn(this.makers, name)) this.read.set(name, this.makers[name]?.())
    return this.read.get(name)
  }

  find(path: string): Array<{ value: Json; address: Address }> {
    const address = addressOf(path)
    if (address) {
      const value = address
        .slice(1)
        .reduce(
          (node, key) => (Array.isArray(node) === (typeof key === 'number') ? valueAt(node, [key]) : undefined),
          this.view(String(address[0])),
        )
      return value === undefined ? [] : [{ value, address }]
    }
    const whole: JsonObject = new Map()
    const first = /^\$\.([a-z]+)\b/.exec(path)?.[1]
    // A filter may look at the other views too.
    for (const name of first && !path.includes('$', 1) ? [first] : Object.keys(this.makers)) {
      const value = this.view(name)
      if (value !== undefined) whole.set(name, value)
    }
    requireExact(withoutQuoted(path), 'a path')
    checkPath(path)
    return finder(whole)(path)
  }
}

export type Messages = Array<{ method: string; params: JsonText | undefined }>

const parsed = (text: JsonText | undefined): Json | undefined => (text === undefined ? undefined : parseJson(text))

const listed = (messages: Messages): Json =>
  messages.map(
    ({ method, params }) =>
      new Map<string, Json>([
        ['method', method],
        ['params', parseJson(params ?? '{}')],
      ]),
  )

export function viewsOfCall(method: string, reply: Reply | undefined, asked: Messages, notifications: Messages): Views {
  const { result, error }: { result?: JsonText; error?: JsonText } = reply ?? {}
  const list = listNameOf(method)
  return new Views({
    json: () => parsed(result && (list ? member(result, LISTS[list].key) : jsonView(result))),
    text: () => result && textView(result),
    result: () => parsed(result),
    error: () => parsed(error),
    asked: () => listed(asked),
    notifications: () => listed(notifications),
  })
}
