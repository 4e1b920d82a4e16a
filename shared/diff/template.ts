/**
 * A template is text with typed holes: `Order #{integer} placed…`. Only the holes are excused. The text around them
 * serves to find them, and `…` at either end says that the value goes on.
 */
import { UserError } from '../errors'
import { escapeRegExp } from '../regexp'
import { DAY_MS, EPOCH, MINUTE_MS, TIME } from './times'

export interface Span {
  start: number
  end: number
}

export interface Hole {
  type: HoleType
  /** How far a `now` is ahead of the clock. */
  offsetMs: number
}

/** What words are made of. Other scripts put no space between a word and a number. */
export const WORD_CHARACTER = String.raw`[\p{sc=Latin}\d]`
export const UUID = String.raw`[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}`

/** What a program prints where it has lost a value. */
const NOT_LOST = `(?!(?:undefined|null|NaN|None|nil)(?!${WORD_CHARACTER}))`

/** The pattern of each kind of hole. `times` says how often its character repeats. */
const HOLES = {
  integer: (times: string) => String.raw`\d${times}`,
  number: () => String.raw`-?\d+(?:\.\d+)?(?:[eE][+\-]?\d+)?`,
  hex: (times: string) => String.raw`[\da-fA-F]${times}`,
  id: (times: string) => String.raw`${NOT_LOST}[A-Za-z\d]${times}`,
  token: (times: string) => String.raw`${NOT_LOST}[\w+\/=.~\-]${times}(?<!\.)`,
  uuid: () => `(?!0{8}-0{4})${UUID}`,
  word: (times: string) => String.raw`${NOT_LOST}[\p{L}\p{N}]${times}`,
  nonspace: (times: string) => String.raw`${NOT_LOST}\S${times}`,
  now: () => `${TIME}|${EPOCH}`,
  time: () => TIME,
  text: (times: string) => `${NOT_LOST}.${times}?`,
  lines: () => '[^]*?',
}

export type HoleType = keyof typeof HOLES

const UNITS = { d: DAY_MS, h: 60 * MINUTE_MS, m: MINUTE_MS }
const HOLE = /^\{([a-z]+)(?::(\d{1,5})(?:-(\d{1,5}))?|([+-]\d{1,9})([dhm]))?\}$/
export const VALUE = '{value}'

export function nowHole(offsetMs: number): string {
  const [unit, ms] = Object.entries(UNITS).find(([, size]) => offsetMs % size === 0) ?? ['m', MINUTE_MS]
  return offsetMs === 0 ? '{now}' : `{now${offsetMs > 0 ? '+' : ''}${Math.round(offsetMs / ms)}${unit}}`
}

/** Text as it is written in a template. */
export const literal = (text: string): string => text.replaceAll('{', '{{')

export interface TemplateMatch extends Span {
  holes: Array<Span & Hole>
}

export class Template {
  /** Its holes may take long to fill on a long text. */
  readonly isOpenEnded: boolean
  /** The part of it that a match spans: from its first hole to its last, or `value`. */
  readonly core: string
  private readonly holes: Hole[] = []
  private readonly pattern: RegExp

  /** With `value`, which is a template too, `{value}` stands for it, and is the span of each match. */
  constructor(text: string, value?: string) {
    const [, opening, body = '', closing] = /^(…|\.\.\.)?([^]*?)(…|\.\.\.)?$/.exec(text) ?? []
    const pieces = piecesOf(body)
    const isHole = (piece: string): boolean => (value === undefined ? /^\{[^{]/.test(piece) : piece === VALUE)
    const first = pieces.findIndex(isHole)
    const last = pieces.findLastIndex(isHole)
    if (first === -1 || (value !== undefined && first !== last))
      throw new UserError(`"${text}" needs ${value === undefined ? 'a hole, such as {integer}' : `${VALUE}, once`}.`)
    const source = (some: string[], isCaptured: boolean): string =>
      some.map((piece) => this.sourceOf(piece, isCaptured)).join('')
    const ahead = source(pieces.slice(0, first), false)
    const behind = source(pieces.slice(last + 1), false)
    this.core = value ?? pieces.slice(first, last + 1).join('')
    const middle = source(piecesOf(this.core), true)
    // Where the text goes on, it must not be in the middle of a word.
    const edge = `(?:(?<!${WORD_CHARACTER})|(?!${WORD_CHARACTER}))`
    this.pattern = new RegExp(
      `(?<=${opening ? edge : '^'}${ahead})${middle}(?=${behind}${closing ? edge : '$'})`,
      'dgu',
    )
    this.isOpenEnded = /\{(?:text|lines|token\})/.test(text + (value ?? ''))
  }

  /** `wanted` picks some of the matches, counted from 1. */
  matchesIn(text: string, wanted?: number[]): TemplateMatch[] {
    const matches = Array.from(text.matchAll(this.pattern), ({ index, indices = [], 0: whole }) => ({
      start: index,
      end: index + whole.length,
      holes: this.holes.map((hole, at) => {
        const [start = 0, end = 0] = indices[at + 1] ?? []
        return { ...hole, start, end }
      }),
    }))
    return picked(matches, wanted)
  }

  private sourceOf(piece: string, isCaptured: boolean): string {
    if (piece === '{{' || piece[0] !== '{') return escapeRegExp(piece.replace('{{', '{'))
    const [, name = '', least, most = least, amount, unit] = HOLE.exec(piece) ?? []
    if (!Object.hasOwn(HOLES, name) || (amount && name !== 'now') || Number(least) > Number(most)) {
      const known = Object.keys(HOLES).map((type) => `{${type}}`)
      throw new UserError(`${piece} is no hole. There are ${known.join(', ')}. Write a plain { as {{.`)
    }
    const type = name as HoleType
    if (isCaptured) this.holes.push({ type, offsetMs: amount ? Number(amount) * UNITS[unit as keyof typeof UNITS] : 0 })
    return `(${isCaptured ? '' : '?:'}${HOLES[type](least ? `{${least},${most}}` : '+')})`
  }
}

const piecesOf = (text: string): string[] => text.match(/\{\{|\{[^{}]*\}?|[^{]+/g) ?? []

export const picked = <Item>(items: Item[], wanted: number[] | undefined): Item[] =>
  wanted ? wanted.flatMap((number) => items.slice(number - 1, number)) : items

const MOST_KEPT = 2000
const compiled = new Map<string, Template>()

/** A link with no `value` takes any text. */
export function templateOf(given: { rule: string; template?: string; value?: string }): Template {
  const { rule, template = VALUE, value } = given
  const inner = rule === 'link' ? (value ?? '{text}') : undefined
  const key = `${template}\0${inner}`
  if (compiled.size > MOST_KEPT) compiled.clear()
  const found = compiled.get(key) ?? new Template(template, inner)
  compiled.set(key, found)
  return found
}

/** The match of a pattern that is the whole of a text, with no `…` read as going on. */
export const wholeMatch = (pattern: string, text: string): TemplateMatch | undefined =>
  templateOf({ rule: 'link', value: pattern }).matchesIn(text)[0]
