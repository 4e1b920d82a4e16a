/**
 * A template is text with typed holes: `Order #{integer} placed…`. Only the holes are excused. The text around them
 * serves to find them, and `…` at either end says that the value goes on.
 */
import { UserError } from '../errors'
import { escapeRegExp } from '../regexp'
import { type Hole, readHole, WORD_CHARACTER } from './holes'

export interface Span {
  start: number
  end: number
}

export const VALUE = '{value}'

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
    const isHole = (piece: string): boolean => (value === undefined ? isHolePiece(piece) : piece === VALUE)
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
    const hole = readHole(piece)
    if (isCaptured) this.holes.push(hole)
    return `(${isCaptured ? '' : '?:'}${hole.source})`
  }
}

/** A template in its holes, its `{{` and the texts between them. */
export const piecesOf = (text: string): string[] => text.match(/\{\{|\{[^{}]*\}?|[^{]+/g) ?? []

export const isHolePiece = (piece: string): boolean => /^\{[^{]/.test(piece)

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
