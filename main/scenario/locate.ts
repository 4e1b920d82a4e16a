/** Writes the template that finds one span of a text again. */
import { literal, type Span, Template, VALUE } from '@shared/diff/template'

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

/**
 * The context never reaches into `unsteady`, the spans that differ between runs. It is the least that tells the span
 * from every other but `alike`, which the same template may find too. If none does, the match is numbered.
 */
export function locate(text: string, wanted: Wanted, unsteady: Span[], alike: Span[] = []): Location {
  const { start, end, pattern, isValue } = wanted
  const from = unsteady.reduce((at, span) => (span.end <= start ? Math.max(at, span.end) : at), start - LONGEST_CONTEXT)
  const to = unsteady.reduce((at, span) => (span.start >= end ? Math.min(at, span.start) : at), end + LONGEST_CONTEXT)
  const isInside = (match: Span, span: Span): boolean => match.start >= span.start && match.end <= span.end
  let numbered: Location | undefined

  for (const { ahead, behind } of /\{(?:text|lines)\}/.test(pattern) ? FREE_CONTEXTS : CONTEXTS) {
    const [head, tail] = [text.slice(Math.max(0, from), start), text.slice(end, to)]
    const lead = widened(ahead.exec(head)?.[0] ?? '', head, from <= 0)
    const trail = widened(behind.exec(tail)?.[0] ?? '', tail, to >= text.length)
    const [opening, closing] = [lead.length < start ? '…' : '', end + trail.length < text.length ? '…' : '']
    const template = `${opening}${literal(lead)}${isValue ? VALUE : pattern}${literal(trail)}${closing}`
    const matches = new Template(template, isValue ? pattern : undefined).matchesIn(text)
    const at = matches.findIndex((match) => isInside(match, wanted))
    if (at === -1) continue
    if (matches.every((match) => isInside(match, wanted) || alike.some((span) => isInside(match, span))))
      return { template }
    numbered ??= { template, match: [at + 1] }
  }
  return numbered ?? bare(text, wanted)
}

/** A context that is only marks and spaces short of the text's end takes those too. */
const widened = (context: string, all: string, isToTheEnd: boolean): string =>
  isToTheEnd && all.length - context.length <= 3 && !/[\p{L}\p{N}]/u.test(all.replace(context, '')) ? all : context

function bare(text: string, { start, end, pattern, isValue }: Wanted): Location {
  const template = `${start > 0 ? '…' : ''}${isValue ? VALUE : pattern}${end < text.length ? '…' : ''}`
  const matches = new Template(template, isValue ? pattern : undefined).matchesIn(text)
  return {
    template,
    match: matches.length > 1 ? [matches.findIndex((match) => match.end > start) + 1 || 1] : undefined,
  }
}
