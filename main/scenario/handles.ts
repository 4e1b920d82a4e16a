/** Follows values that a server hands out and a client sends back, which are new on every run. */
import { printPath, type Segment } from '@shared/diff/path'
import type { JsonText } from '@shared/json/text'
import { isJsonNumber, isJsonObject, type Json, parseJson, printJson } from '@shared/json/value'
import type { Mapping } from '@shared/replay'
import { REDACTED } from '@shared/secrets'
import { replyText } from '../protocol/reply'
import type { Step } from '../session/step'

const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/gi
const SHORTEST = 16
const LONGEST = 4096

const isUuid = (text: string): boolean => text.length === 36 && text.search(UUID) === 0

/** Random text keeps switching between digits, small letters and capitals, as words and dates do not. */
function isIdLike(text: string): boolean {
  if (text.length < SHORTEST || text.length > LONGEST) return false
  if (isUuid(text) || /^(?:[\da-f]{16,}|[\dA-HJKMNP-TV-Z]{26})$/i.test(text.replace(/^[a-z]+[_-]/i, ''))) return true
  return (text.match(/\d(?=[A-Za-z])|[A-Za-z](?=\d)|[a-z](?=[A-Z][^a-z])|[A-Z](?=[A-Z][a-z])/g)?.length ?? 0) >= 3
}

/** The runs of a text that are long enough to be an id, in order. A UUID counts alone, whatever it is joined to. */
function runsIn(text: string): string[] {
  const parted = text.replace(UUID, ' $& ')
  return (parted.match(/[\w-]+/g) ?? []).filter((run) => run.length >= SHORTEST && run.length <= LONGEST)
}

/** Base64 and signed tokens hold characters that part ordinary words, so they count when they are a whole value. */
const isWholeToken = (text: string): boolean =>
  text.replace(REDACTED, '') === ''
    ? text !== ''
    : /^[\w.~/+-]+={0,2}$/.test(text) &&
      /[+=]|^eyJ|^[^/.]+\/[^.]*$/.test(text) &&
      text.search(UUID) === -1 &&
      isIdLike(text)

function candidatesIn(json: JsonText | undefined): string[] {
  if (json === undefined || !/[\w+/-]{16}|\*\*\*/.test(json)) return []
  // Escapes, also of JSON held in text, would otherwise run into the word beside them.
  const plain = json.replace(/\\+(?:u[\da-f]{4}|[bfnrt])/gi, ' ').replace(/\\+\//g, '/')
  return [
    ...runsIn(plain).filter(isIdLike),
    ...plain.split(/\\*"/).filter((piece) => piece.length <= LONGEST && isWholeToken(piece)),
  ]
}

export class Handles {
  readonly mappings: Mapping[] = []
  /** By step number, the values that its answer was first to give and a later request sent back. */
  private readonly given = new Map<number, Set<string>>()
  private readonly renamed = new Map<string, string>()
  private readonly taken = new Set<string>()
  /** Values that a rule links. They may be short, and so are replaced only where they stand as whole words. */
  private readonly linked = new Map<string, string>()

  constructor(steps: Step[]) {
    const firstSent = new Map<string, number>()
    for (const { params, sent } of steps) {
      for (const token of candidatesIn(params)) if (!firstSent.has(token)) firstSent.set(token, sent.order)
    }
    if (firstSent.size === 0) return
    for (const { number, answer, ended } of steps) {
      for (const token of candidatesIn(answer && replyText(answer))) {
        if ((firstSent.get(token) ?? -1) < (ended?.order ?? 0)) continue
        firstSent.delete(token)
        this.given.set(number, (this.given.get(number) ?? new Set<string>()).add(token))
      }
    }
  }

  get isEmpty(): boolean {
    return this.renamed.size + this.linked.size === 0
  }

  /** Finds, by their places, what this step's handles are called now. */
  learn(step: number, before: Json | undefined, after: Json | undefined, path: Segment[] = []): void {
    const wanted = this.given.get(step)
    if (!wanted) return
    if (isJsonObject(before) && isJsonObject(after)) {
      for (const [key, item] of before) this.learn(step, item, after.get(key), [...path, key])
    } else if (Array.isArray(before) && Array.isArray(after)) {
      before.forEach((item, at) => this.learn(step, item, after[at], [...path, at]))
    } else if (typeof before === 'string' && typeof after === 'string' && before !== after) {
      const [olds, news] = wanted.has(before) ? [[before], [after]] : [runsIn(before), runsIn(after)]
      olds.forEach((from, at) => {
        const to = news[at] ?? ''
        // Two handles that have become one, or one that is no longer an id, are real changes.
        const isAlike = isUuid(from)
          ? isUuid(to)
          : from.startsWith('***') || (/^\S+$/.test(to) && Math.abs(to.length - from.length) <= from.length / 4)
        if (!wanted.has(from) || !isAlike || from === to || this.renamed.has(from) || this.taken.has(to)) return
        this.renamed.set(from, to)
        this.taken.add(to)
        this.mappings.push({ step, path: printPath(path), from, to })
      })
    }
  }

  link(step: number, path: string, before: Json, after: Json): void {
    const [from, to] = [before, after].map((value) => (isJsonNumber(value) ? value.number : value))
    if (
      typeof from !== 'string' ||
      typeof to !== 'string' ||
      from === to ||
      from === '' ||
      this.linked.get(from) === to
    )
      return
    this.linked.set(from, to)
    this.mappings.push({ step, path, from, to })
  }

  /** A recorded value, as it should be in this run. */
  translate(value: Json): Json {
    if (this.isEmpty) return value
    if (Array.isArray(value)) return value.map((item) => this.translate(item))
    if (isJsonObject(value))
      return new Map(Array.from(value, ([key, item]) => [this.inText(key), this.translate(item)]))
    if (typeof value === 'string') return this.inText(value)
    const linked = isJsonNumber(value) ? this.linked.get(value.number) : undefined
    return linked === undefined ? value : /^-?\d+$/.test(linked) ? { number: linked } : linked
  }

  translateText(json: JsonText | undefined): JsonText | undefined {
    if (json === undefined || this.isEmpty) return json
    const value = parseJson(json)
    const translated = printJson(this.translate(value))
    return translated === printJson(value) ? json : translated
  }

  private inText(text: string): string {
    const rename = (run: string): string => this.renamed.get(run) ?? this.linked.get(run) ?? run
    if (rename(text) !== text) return rename(text)
    return text.replace(/[\w-]+/g, (run) =>
      rename(run) === run
        ? run
            .split(/([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})/i)
            .map(rename)
            .join('')
        : rename(run),
    )
  }
}
