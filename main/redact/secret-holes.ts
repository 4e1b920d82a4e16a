/** How a template says a secret that it has holes in, without quoting any of it. */
import type { Hole } from '@shared/diff/holes'
import type { Span } from '@shared/diff/template'
import { shapeOfSecret } from './shapes'

/** A span of a text, and what a template has in its place. */
export type Part = Span & { written: string }
export type PlacedHole = Span & Hole

/** A key that is new on every run may begin with `sk_live_`, `v1.` or `AKIA`. That is its format, and no secret. */
const FORMAT_PREFIX = /^(?:(?:[a-z]{1,8}|[A-Z]{1,8}|[A-Za-z\d]{1,3})[_.-]){1,2}|^[A-Za-z]{1,4}(?= )/
/** Runs of letters and digits, and each sign that is more than a separator. */
const QUOTED = /([\p{L}\p{N}]+)|[^\s_.:/=+|-]/gu
const RANDOM_TYPES = ['hex', 'id', 'token', 'uuid']
const SHORTEST_RANDOM = 8

export const overlap = (a: Span, b: Span): boolean => a.start < b.end && b.start < a.end
export const holds = (outer: Span, inner: Span): boolean => outer.start <= inner.start && inner.end <= outer.end

export const unionOf = (first: Span, others: Span[]): Span => ({
  start: others.reduce((least, { start }) => Math.min(least, start), first.start),
  end: others.reduce((most, { end }) => Math.max(most, end), first.end),
})

/** A hole may quote its text too: in its bounds, in its choices, or as a date. */
function blindHole({ type, written, range }: Hole, isKey: boolean): string {
  if (range) return written.replace(/ .*/, '}')
  return type === 'either' || type === 'days' || (type === 'date' && !isKey) ? '{nonspace}' : written
}

/**
 * What a template must have in the place of what it would quote of a secret. A generated key keeps its format. Any other
 * secret gets one hole for all of it, unless `keepsHoles` is set.
 */
export function partsForSecret(text: string, secret: Span, allHoles: PlacedHole[], keepsHoles = false): Part[] {
  const holes = allHoles.filter((hole) => overlap(hole, secret))
  const isKey = holes.some(({ type, start, end }) => RANDOM_TYPES.includes(type) && end - start >= SHORTEST_RANDOM)
  let rest = text.slice(secret.start, secret.end)
  for (const hole of holes) {
    const start = Math.max(0, hole.start - secret.start)
    const end = Math.min(rest.length, hole.end - secret.start)
    rest = rest.slice(0, start) + ' '.repeat(end - start) + rest.slice(end)
  }
  if (isKey) rest = rest.replace(FORMAT_PREFIX, (prefix) => ' '.repeat(prefix.length))
  const quoted = Array.from(rest.matchAll(QUOTED), ({ index, 0: found, 1: run }) => ({
    start: secret.start + index,
    end: secret.start + index + found.length,
    written: run ? '{word}' : '{nonspace:1}',
  }))
  if (quoted.length > 0 && !isKey && !keepsHoles) {
    const whole = unionOf(secret, holes)
    const isFree = holes.some(({ type }) => type === 'text' || type === 'lines')
    const own = text.slice(whole.start, whole.end)
    const anyText = own.includes('\n') ? '{lines}' : '{text}'
    return [{ ...whole, written: (isFree ? undefined : shapeOfSecret(own)) ?? anyText }]
  }
  const blinded = holes.flatMap((hole) => {
    const written = blindHole(hole, isKey)
    return written === hole.written ? [] : { start: hole.start, end: hole.end, written }
  })
  return [...blinded, ...quoted]
}
