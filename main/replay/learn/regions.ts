/** The spans of a recorded text that are something else in some run. */
import type { Span } from '@shared/diff/template'
import { changesBetween, cut, shiftAt, tokensOf } from '../words'

export interface Region extends Span {
  /** What each run has in its place. */
  texts: string[]
}

type Placed = Span & { others: Span[] }

export const varies = (texts: unknown[]): boolean => new Set(texts).size > 1

/** `also` are spans that are to be in one region, whether or not they differ. */
export function regionsOf(text: string, runs: string[], also: Span[] = []): Region[] {
  const changes = runs.map((run) => changesBetween(text, run))
  const spans: Span[] = []
  for (const { start, end } of [...changes.flat(), ...also].sort((a, b) => a.start - b.start || a.end - b.end)) {
    const last = spans.at(-1)
    if (last && (start < last.end || (start === last.end && (start === end || last.start === last.end))))
      last.end = Math.max(last.end, end)
    else spans.push({ start, end })
  }

  const placed: Placed[] = []
  for (const span of spans) {
    const others = changes.map((own) => {
      // The changes up to the end of the span before this one move its start, and its own move its end too.
      const startShift = shiftAt(own, placed.at(-1)?.end ?? -1)
      return { start: span.start + startShift, end: span.end + shiftAt(own, span.end) }
    })
    placed.push({ ...span, others })
  }
  const textsOf = ({ others }: Placed): string[] => others.map((span, at) => cut(runs[at] ?? '', span))
  const isProse = (region: Placed): boolean =>
    varies(textsOf(region)) && textsOf(region).some((own) => !/\d/.test(own) || tokensOf(own).length > 1)

  // Two sentences that have nothing to do with each other still have their spaces in common.
  const joined: Placed[] = []
  for (const region of placed) {
    const last = joined.at(-1)
    if (last && /^ *$/.test(text.slice(last.end, region.start)) && isProse(last) && isProse(region)) {
      last.end = region.end
      last.others = last.others.map(({ start }, at) => ({ start, end: region.others[at]?.end ?? start }))
    } else joined.push(region)
  }
  return joined.map((region) => ({ start: region.start, end: region.end, texts: textsOf(region) }))
}
