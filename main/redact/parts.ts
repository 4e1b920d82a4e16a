/** Finds parts of secrets: a token without its prefix, its first digits, or all of it in capitals or without dashes. */
import { findInAnyEncoding, type Span } from '../secrets/encodings'
import { roughness, UUID } from '../secrets/randomness'
import { replaceSpans } from '../secrets/secret-set'
import type { Secret, SecretsFound } from './secrets-found'
import { textsIn, withTexts } from './texts'

/** So many characters of a secret count wherever they stand. Git's short hashes have as many. */
const SLICE = 7
/** A shorter run of letters and digits counts only as a whole word. */
const SHORT_WORDS = /(?<![A-Za-z\d])[A-Za-z\d]{5,6}(?![A-Za-z\d])/g
const LONG_WORDS = new RegExp(String.raw`[\w+/-]{${SLICE},}`, 'g')
const RUNS = /[A-Za-z\d]+/g
const DATE_OR_EPOCH = /^(?:20\d\d[01]\d[0-3]\d\d*|[12]\d{9}(?:\d{3})?)$/

type Visit = (piece: string, start: number) => void

/** The pieces of a text, in small letters, by which a part of a secret is known. */
function eachPiece(text: string, visit: Visit): void {
  for (const { 0: word, index } of text.matchAll(SHORT_WORDS)) visit(word.toLowerCase(), index)
  for (const { 0: word, index } of text.matchAll(LONG_WORDS)) {
    const small = word.toLowerCase()
    for (let at = 0; at + SLICE <= small.length; at++) visit(small.slice(at, at + SLICE), index + at)
  }
}

/** Words, years and times are in many secrets, and say nothing of them where they stand alone. */
function isTelling(run: string): boolean {
  if (/^\d+$/.test(run)) return run.length >= SLICE && !DATE_OR_EPOCH.test(run)
  return roughness(run) >= (/\d/.test(run) ? 1 : 2)
}

/** A secret with spaces in the place of its runs that are not telling. */
function tellingOf(secret: string): string {
  if (UUID.test(secret.slice(-36))) return `${secret.slice(-36)} ${secret.slice(-36).replaceAll('-', '')}`
  return secret.replace(RUNS, (run) => (isTelling(run) ? run : ' '))
}

/**
 * Plain data with a secret's mark in the place of each part of it. Its texts are indexed and not the secrets, since a
 * report is short and a session may have very many.
 */
export function withoutParts<Data>(data: Data, found: SecretsFound, keptKeys: string[] = []): Data {
  if (found.sought.length === 0) return data
  const pieces = new Set<string>()
  for (const text of textsIn(data, keptKeys)) {
    findInAnyEncoding(text, (reading) => {
      eachPiece(reading, (piece) => pieces.add(piece))
      return []
    })
  }
  const secretByPiece = new Map<string, Secret>()
  for (const secret of found.sought)
    eachPiece(tellingOf(secret.value), (piece) => pieces.has(piece) && secretByPiece.set(piece, secret))
  if (secretByPiece.size === 0) return data

  const partsIn = (reading: string): Array<Span<Secret>> => {
    const spans: Array<Span<Secret>> = []
    eachPiece(reading, (piece, start) => {
      const secret = secretByPiece.get(piece)
      if (!secret) return
      const last = spans.at(-1)
      if (last && last.start <= start && start <= last.end) last.end = Math.max(last.end, start + piece.length)
      else spans.push({ start, end: start + piece.length, found: secret })
    })
    return spans
  }
  return withTexts(data, keptKeys, (text) =>
    replaceSpans(text, findInAnyEncoding(text, partsIn), (secret) => found.mark(secret)),
  )
}
