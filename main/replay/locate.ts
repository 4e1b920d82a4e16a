/** Writes the template that finds one span of a text again. */
import { literal, type Span, templateOf, VALUE } from '@shared/diff/template'
import { countWhile } from './words'

const LONGEST_CONTEXT = 60
/** A word, with what parts it from the span. A long one with digits may be an id or a secret, and is left out. */
const WORD = String.raw`(?:[\p{L}\p{M}]{1,24}|\d{1,4})`
const NOT_IN_A_WORD = String.raw`(?:(?<![\p{sc=Latin}\d])|(?![\p{sc=Latin}\d]))`

export interface Location {
  template: string
  match?: number[]
}

export interface Wanted extends Span {
  /** The template of the span itself. */
  pattern: string
  /** The span is a link's `{value}`. */
  isValue?: boolean
}

const contextOf = (words: number, apart: string): { ahead: RegExp; behind: RegExp } => ({
  ahead: new RegExp(`${NOT_IN_A_WORD}(?:${WORD}${NOT_IN_A_WORD}${apart}){1,${words}}$|${apart}$`, 'u'),
  behind: new RegExp(`^(?:${apart}${NOT_IN_A_WORD}${WORD}${NOT_IN_A_WORD}){1,${words}}|^${apart}`, 'u'),
})
const CONTEXTS = [1, 2, 3].map((words) => contextOf(words, String.raw`[^\p{L}\p{M}\p{N}\n]{0,12}`))
/** Free text ends where its context begins, so it takes more of that, also from the lines around it. */
const FREE_CONTEXTS = [contextOf(3, String.raw`[^\p{L}\p{M}\p{N}]{0,12}`)]

const isInside = (match: Span, span: Span | undefined): boolean =>
  span !== undefined && match.start >= span.start && match.end <= span.end

/** For each match of a template, which of the spans it is in. They must be in order. */
export function spansMatched<Part extends Span>(matches: Span[], spans: Part[]): Array<Part | undefined> {
  return matches.map((match) => {
    const span = spans[countWhile(spans, ({ start }) => start <= match.start) - 1]
    return isInside(match, span) ? span : undefined
  })
}

/**
 * The context never reaches into `unsteady`, the spans that differ between runs. It is the least that tells the span
 * from every other but `alike`, which the same template may find too. If none does, the matches are numbered.
 */
export function locate(text: string, wanted: Wanted, unsteady: Span[], alike: Span[] = [wanted]): Location {
  const { start, end, pattern, isValue } = wanted
  const others = unsteady.filter((span) => span.start < start || span.end > end)
  const from = others.reduce((at, span) => (span.end <= start ? Math.max(at, span.end) : at), start - LONGEST_CONTEXT)
  const to = others.reduce((at, span) => (span.start >= end ? Math.min(at, span.start) : at), end + LONGEST_CONTEXT)
  const head = text.slice(Math.max(0, from), start)
  const tail = text.slice(end, to)
  const contexts = (/\{(?:text|lines)\}/.test(pattern) ? FREE_CONTEXTS : CONTEXTS).map(({ ahead, behind }) => [
    widened(ahead.exec(head)?.[0] ?? '', head, from <= 0),
    widened(behind.exec(tail)?.[0] ?? '', tail, to >= text.length),
  ])
  let numbered: Location | undefined
  let template = ''
  for (const [lead = '', trail = ''] of [...contexts, []]) {
    const opening = lead.length < start ? '…' : ''
    const closing = end + trail.length < text.length ? '…' : ''
    template = `${opening}${literal(lead)}${isValue ? VALUE : pattern}${literal(trail)}${closing}`
    const matches = templateOf({ rule: isValue ? 'link' : 'template', template, value: pattern }).matchesIn(text)
    if (!matches.some((match) => isInside(match, wanted))) continue
    const found = spansMatched(matches, alike)
    if (!found.includes(undefined)) return { template }
    numbered ??= { template, match: found.flatMap((span, at) => (span ? at + 1 : [])) }
  }
  return numbered ?? { template }
}

/** A context that is only marks and spaces short of the text's end takes those too. */
const widened = (context: string, all: string, isToTheEnd: boolean): string =>
  isToTheEnd && all.length - context.length <= 3 && !/[\p{L}\p{N}]/u.test(all.replace(context, '')) ? all : context
