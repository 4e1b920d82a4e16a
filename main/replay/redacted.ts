/** How the marks that export leaves in the place of secrets are held against real values. */
import { eachLeaf, valueAt } from '@shared/diff/path'
import type { Span } from '@shared/diff/template'
import type { Json } from '@shared/json/value'
import { fitsMark, isSecretName, markedType, REDACTED } from '@shared/secrets'
import type { Step } from '../session/step'
import type { Links } from './links'
import { bothWays, type Sides } from './side'
import { cut, textOf } from './words'

const MARKS = new RegExp(REDACTED, 'g')
/** What a program prints where it has lost a value. */
const LOST = /^(?:undefined|null|None|nil)?$/
const KEY = /^-----BEGIN [^]*-----END [A-Z ]+-----\s*$|^[A-Za-z\d+/=]{16,}(?:\r?\n[A-Za-z\d+/=]+)+$/

/** The span of `text` that each mark of `redacted` stands for, if all the rest is the same. */
function spansUnder(redacted: string, text: string): Span[] | undefined {
  const [first = '', ...rest] = redacted.split(MARKS)
  if (rest.length === 0 || !text.startsWith(first)) return undefined
  const spans: Span[] = []
  let start = first.length
  for (const [at, piece] of rest.entries()) {
    const end = at === rest.length - 1 ? text.length - piece.length : text.indexOf(piece, start + 1)
    const secret = text.slice(start, end)
    const isTooWide = first + rest.join('') !== '' && secret.includes('\n') && !KEY.test(secret)
    if (end <= start || !text.startsWith(piece, end) || LOST.test(secret) || isTooWide) return undefined
    spans.push({ start, end })
    start = end + piece.length
  }
  return spans
}

function standsFor(redacted: Json, value: Json): boolean {
  if (typeof redacted !== 'string') return false
  const type = markedType(redacted)
  if (type && !fitsMark(redacted, value)) return false
  return (type !== undefined && type !== 'string') || (typeof value === 'string' && !!spansUnder(redacted, value))
}

/** Either side may be the redacted one. A mark stands for a value of its own type, and never for an empty one. */
export const fitsRedacted = (a: Json, b: Json): boolean => standsFor(a, b) || standsFor(b, a)

/**
 * The first release left a string's mark for a value of any type at a `--redact` path. Under a secret's name it was a
 * string all the same. Elsewhere the type cannot be checked, and so is taken on trust.
 */
export function trustUntypedMarks({ before, after }: Sides): void {
  eachLeaf(before.document, (mark, at) => {
    if (typeof mark !== 'string' || markedType(mark) !== 'string' || isSecretName(String(at.at(-1)))) return
    const now = valueAt(after.document, at) ?? null
    if (now === null || typeof now === 'string') return
    before.markSpan(at, { start: 0, end: mark.length, as: now, why: 'trust' })
    after.markWhole(at, { why: 'trust' })
  })
}

/** Marks the redacted values of both sides, and follows those that `isSent` says a request needs. */
export function markRedacted(step: Step, sides: Sides, links: Links, isSent: (mark: string) => boolean): void {
  for (const [own, other] of bothWays(sides)) {
    eachLeaf(own.document, (text, at) => {
      if (typeof text !== 'string' || !REDACTED.test(text)) return
      const address = [...at]
      const now = valueAt(other.document, at) ?? null
      const isWhole = markedType(text) !== undefined
      const marks = isWhole
        ? [{ start: 0, end: text.length }]
        : Array.from(text.matchAll(MARKS), ({ index, 0: mark }) => ({ start: index, end: index + mark.length }))
      const nowText = textOf(now) ?? ''
      const spans = isWhole ? [{ start: 0, end: nowText.length }] : spansUnder(text, nowText)
      marks.forEach((mark, nth) => {
        const value = cut(text, mark)
        const span = standsFor(text, now) ? spans?.[nth] : undefined
        const secret = span && (isWhole ? now : cut(nowText, span))
        const isFollowed = own === sides.before && secret !== undefined && secret !== value && isSent(value)
        // A secret that is followed already is compared with the value that its link has.
        if (isFollowed && links.has(value)) return
        if (isFollowed) links.add({ source: { ...mark, step, address, text, value }, to: secret, why: 'redaction' })
        // Words in the place of one mark may be the secret, or a secret and something new.
        const isDoubtful = !isWhole && typeof secret === 'string' && /\s/.test(secret) && !KEY.test(secret)
        const why = isDoubtful ? 'trust' : 'redaction'
        own.markSpan(address, { ...mark, why })
        if (span && typeof now === 'string') other.markSpan(address, { ...span, why, recorded: value })
        else if (span) other.markWhole(address, { why })
      })
    })
  }
}
