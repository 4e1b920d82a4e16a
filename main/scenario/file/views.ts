/** What a step's paths are taken in. A view is made only when a path needs it. */
import { hasRegex } from '@shared/diff/jsonpath'
import type { Period } from '@shared/diff/times'
import { UserError } from '@shared/errors'
import { formatNumber } from '@shared/format'
import { type JsonText, member, objectText, quote } from '@shared/json/text'
import { type Json, type JsonObject, parseJson, printJson } from '@shared/json/value'
import { listNameOf, LISTS } from '@shared/lists'
import type { Outcome } from '@shared/outcome'
import { jsonView, textsIn, textView } from '../../protocol/call-views'
import type { Reply } from '../../protocol/reply'
import { partsOf, restOf, wholeOf } from '../../replay/parts'
import { withTimeLimit } from '../../util/time-limit'
import { follower, type Reach } from './paths'
import { QUOTED } from './variables'

const PATTERN_MS = 1000
/** These views repeat the others, so a path that searches all views leaves them out. */
const ONLY_BY_NAME = ['whole', 'rest']

const withoutQuoted = (path: string): string => path.replace(QUOTED, '')

/** A path that gives a list whatever the number of its matches, as one with a filter does not. */
export const takesEvery = (path: string): boolean => /^[^?]*\*[^?]*$/.test(withoutQuoted(path))

/** The library for JSONPath rounds an integer past 2^53, and would take its neighbours for it. */
export function requireExact(path: string): void {
  const integers = withoutQuoted(path).match(/(?<![\w.])\d{16,}(?![\w.])/g)
  const rounded = integers?.find((digits) => !Number.isSafeInteger(Number(digits)))
  if (rounded)
    throw new UserError(`${rounded} is too large to be compared exactly in a path. Use equals, includes, min or max.`)
}

export class Views {
  private readonly texts = new Map<string, JsonText | undefined>()
  private readonly followers = new Map<string, (path: string) => Reach>()

  constructor(private readonly makers: Record<string, () => JsonText | undefined>) {}

  /** `$.text` is empty both for an empty text and for a result that has no text block. */
  get hasText(): boolean {
    const result = this.text('result')
    return result === undefined || this.text('text') !== '""' || textsIn(result).length > 0
  }

  text(name: string): JsonText | undefined {
    if (!this.texts.has(name) && Object.hasOwn(this.makers, name)) this.texts.set(name, this.makers[name]?.())
    return this.texts.get(name)
  }

  view(name: string): Json | undefined {
    const text = this.text(name)
    return text === undefined ? undefined : parseJson(text)
  }

  /** Throws a UserError for a path that cannot be used. */
  reach(path: string): Reach {
    requireExact(path)
    const first = /^\$\.([a-z]+)\b/.exec(path)?.[1]
    const isSearched = (name: string): boolean =>
      !ONLY_BY_NAME.includes(name) || new RegExp(`\\$\\W{1,2}${name}\\b`).test(path)
    // A filter may look at the other views too.
    const names = first && !path.includes('$', 1) ? [first] : Object.keys(this.makers).filter(isSearched)
    const key = names.join()
    const follow = this.followers.get(key) ?? follower(this.documentOf(names))
    this.followers.set(key, follow)
    if (!hasRegex(path)) return follow(path)
    return withTimeLimit(PATTERN_MS, 'The pattern in the path takes too long.', () => follow(path))
  }

  private documentOf(names: string[]): JsonObject {
    const document: JsonObject = new Map()
    for (const name of names) {
      const value = this.view(name)
      if (value !== undefined) document.set(name, value)
    }
    return document
  }
}

/** What came of a step. */
export interface Observed {
  views: Views
  outcome: Outcome
  /** What the server or the connection said, unless the outcome is ok. */
  message?: string
  ms: number
  /** From the start of the run to the answer. A time in a template is held against it. */
  period?: Period
  /** The tool's outputSchema, if it has one and the call succeeded. */
  outputSchema?: JsonText
}

export type Messages = Array<{ method: string; params: JsonText | undefined }>

export const MOST_NOTIFICATIONS = 100_000

const listed = (messages: Messages): JsonText =>
  `[${messages.map(({ method, params = '{}' }) => objectText({ method: quote(method), params })).join(',')}]`

function allNotifications(kept: Messages): JsonText {
  if (kept.length <= MOST_NOTIFICATIONS) return listed(kept)
  throw new UserError(`The server sent more than the limit of ${formatNumber(MOST_NOTIFICATIONS)} notifications.`)
}

export function viewsOfCall(method: string, reply: Reply | undefined, asked: Messages, notifications: Messages): Views {
  const { result, error }: { result?: JsonText; error?: JsonText } = reply ?? {}
  const list = listNameOf(method)
  const whole = (): JsonObject => wholeOf(method, reply, asked)
  const rest = (document: JsonObject): JsonObject => restOf(document, partsOf(method, document))
  return new Views({
    whole: () => reply && printJson(whole()),
    rest: () => reply && printJson(rest(whole())),
    json: () => result && (list ? member(result, LISTS[list].key) : jsonView(result)),
    text: () => result && quote(textView(result)),
    result: () => result,
    error: () => error,
    asked: () => listed(asked),
    notifications: () => allNotifications(notifications),
  })
}
