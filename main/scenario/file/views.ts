/** What a step's paths are taken in. Only as much is parsed as a path needs. */
import { type Address, checkPath } from '@shared/diff/path'
import { elements, isObjectText, type JsonText, member, objectText, quote } from '@shared/json/text'
import { type Json, type JsonObject, parseJson } from '@shared/json/value'
import { listNameOf, LISTS } from '@shared/lists'
import { jsonView, textView } from '../../protocol/call-views'
import type { Reply } from '../../protocol/reply'
import { timedFinder } from '../../util/timed-finder'
import { requireExact } from './numbers'

const SEGMENT = /\.([A-Za-z_]\w*)|\[(0|[1-9]\d{0,8}|\*)\]/gy
/** Stands for `[*]` in an address. */
const EVERY = -1
const QUOTED = /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"/g

const MOST_REMEMBERED = 1000

/** A step with rows takes the same paths many times. */
const addresses = new Map<string, Address | undefined>()

/** Throws a UserError for a path that cannot be used. */
function addressOf(path: string): Address | undefined {
  if (addresses.has(path)) return addresses.get(path)
  const address = plainAddress(path)
  if (!address) {
    requireExact(withoutQuoted(path), 'a path')
    checkPath(path)
  }
  if (addresses.size > MOST_REMEMBERED) addresses.clear()
  addresses.set(path, address)
  return address
}

/** Most paths are a view with plain names, positions and `[*]`, and need no library. */
function plainAddress(path: string): Address | undefined {
  const segments = [...path.slice(1).matchAll(SEGMENT)]
  const isWhole =
    segments[0]?.[1] !== undefined && segments.reduce((sum, [text]) => sum + text.length, 1) === path.length
  return isWhole ? segments.map(([, name, index]) => name ?? (index === '*' ? EVERY : Number(index))) : undefined
}

interface Found {
  value: Json
  address: Address
}

/** Adds what the rest of an address leads to. Returns false at a `[*]` on an object, which is left to the library. */
function collect(start: JsonText | undefined, address: Address, from: number, found: Found[]): boolean {
  let text = start
  for (let at = from; at < address.length && text !== undefined; at++) {
    const key = address[at]!
    if (key === EVERY)
      return (
        !isObjectText(text) &&
        elements(text).every((item, index) => collect(item, address.with(at, index), at + 1, found))
      )
    text = typeof key === 'number' ? elements(text, key + 1)[key] : member(text, key)
  }
  if (text !== undefined) found.push({ value: parseJson(text), address })
  return true
}

export const withoutQuoted = (path: string): string => path.replace(QUOTED, '')

export const mayMatchSeveral = (path: string): boolean => /[*?:,]|\.\./.test(withoutQuoted(path))

/** A path that gives a list whatever the number of its matches, as one with a filter does not. */
export const takesEvery = (path: string): boolean => /^[^?]*\*[^?]*$/.test(withoutQuoted(path))

export class Views {
  private readonly texts = new Map<string, JsonText | undefined>()

  constructor(private readonly makers: Record<string, () => JsonText | undefined>) {}

  text(name: string): JsonText | undefined {
    if (!this.texts.has(name) && Object.hasOwn(this.makers, name)) this.texts.set(name, this.makers[name]?.())
    return this.texts.get(name)
  }

  view(name: string): Json | undefined {
    const text = this.text(name)
    return text === undefined ? undefined : parseJson(text)
  }

  find(path: string): Found[] {
    const address = addressOf(path)
    const found: Found[] = []
    if (address && collect(this.text(String(address[0])), address, 1, found)) return found
    const whole: JsonObject = new Map()
    const first = /^\$\.([a-z]+)\b/.exec(path)?.[1]
    // A filter may look at the other views too.
    for (const name of first && !path.includes('$', 1) ? [first] : Object.keys(this.makers)) {
      const value = this.view(name)
      if (value !== undefined) whole.set(name, value)
    }
    return timedFinder(whole)(path)
  }
}

export type Messages = Array<{ method: string; params: JsonText | undefined }>

const listed = (messages: Messages): JsonText =>
  `[${messages.map(({ method, params = '{}' }) => objectText({ method: quote(method), params })).join(',')}]`

export function viewsOfCall(method: string, reply: Reply | undefined, asked: Messages, notifications: Messages): Views {
  const { result, error }: { result?: JsonText; error?: JsonText } = reply ?? {}
  const list = listNameOf(method)
  return new Views({
    json: () => result && (list ? member(result, LISTS[list].key) : jsonView(result)),
    text: () => result && quote(textView(result)),
    result: () => result,
    error: () => error,
    asked: () => listed(asked),
    notifications: () => listed(notifications),
  })
}
