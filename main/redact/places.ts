/** Names the places where values stand, so that the same place in 10,000 messages or items is one. */
import { printPath } from '@shared/diff/path'
import { looksRandom } from '../secrets/randomness'
import { runFinder } from '../util/runs'
import { findInJson, type Scalar } from './json-walk'

/** Where stderr, and any other line that is not JSON, stands. */
export const PLAIN_OUTPUT = 'stderr'

const SHORTEST_RANDOM = 12
/** A longer word is a file in base64. */
const LONGEST_RANDOM = 2048
const eachWord = runFinder(/[\w+/=%~-]/, SHORTEST_RANDOM)
const eachSegment = runFinder(/[\w+%~-]/, SHORTEST_RANDOM)

/** What a JSON text is: a message, an event of a session, or its header. */
function rootOf(json: string): string {
  if (json.startsWith('{"wirescope"')) return 'header'
  return /^\{"t":[\d.e+-]+,"event":"([\w-]{1,32})"/.exec(json)?.[1] ?? '$'
}

/** A key that is an id or a text of its own does not name a place. */
const stepOf = (key: string | undefined): string =>
  key === undefined || !/^[\w$@/. -]{1,48}$/.test(key) || /\d{3}|^\d/.test(key) || looksRandom(key, SHORTEST_RANDOM)
    ? '[*]'
    : printPath([key]).slice(1).replaceAll("'", '"')

/** The keys of an object are all in one place, beside its values. */
export function placeOf(json: string, scalar: Scalar): string {
  const path = scalar.path()
  const isKey = scalar.kind === 'key'
  return rootOf(json) + (isKey ? path.slice(0, -1) : path).map(stepOf).join('') + (isKey ? ' keys' : '')
}

export type PlaceVisitor = (value: string, place: string) => void

/** In a text, the name before a value tells its place apart from the others. */
function eachInText(text: string, place: () => string, visit: PlaceVisitor): void {
  const take = (value: string, start: number): void => {
    const name = /(?<![\w-])([A-Za-z][A-Za-z_-]{1,31})["'*]{0,2} ?[:=][ "'*]{0,4}$/.exec(
      text.slice(Math.max(0, start - 40), start),
    )?.[1]
    visit(value, name === undefined ? place() : `${place()} after ${name}`)
  }
  eachWord(text, (word, start) => {
    if (word.length > LONGEST_RANDOM) return
    // Slashes and equals signs are a part of base64, and they also divide addresses and settings.
    const isBase64 =
      /^(?=.*[A-Z])[A-Za-z\d+/]+={0,2}$/.test(word) && !/^\/|\/[a-z]{3,}\//.test(word) && text[start - 1] !== '.'
    if (isBase64 && looksRandom(word, SHORTEST_RANDOM)) take(word, start)
    else eachSegment(word, (segment, at) => looksRandom(segment, SHORTEST_RANDOM) && take(segment, start + at))
  })
}

/** A password has signs that no word has. Only a whole value is tried, since code is full of them. */
const looksLikePassword = (text: string): boolean =>
  /^(?=.*[a-z])(?=.*[A-Z])(?=.*\d)(?=.*[!#$^&*@])[^\s/:(){}<>]{8,64}$/.test(text) && !/\*\*\*|@[\w-]+\.[a-z]/.test(text)

/** Visits the values in a frame or a line that look random. */
export function eachRandom(text: string, isJson: boolean, visit: PlaceVisitor): void {
  if (!isJson) return eachInText(text, () => PLAIN_OUTPUT, visit)
  findInJson(text, (scalar) => {
    if (scalar.kind === 'number' || scalar.holdsJson || scalar.text.length < 8) return []
    let place: string | undefined
    const placeOnce = (): string => {
      const header =
        scalar.key === 'headers' && /^[\w-]{1,48}$/.test(scalar.previous) ? ` after ${scalar.previous}` : ''
      return (place ??= placeOf(text, scalar) + header)
    }
    if (scalar.text.length <= 64 && looksLikePassword(scalar.text)) visit(scalar.text, placeOnce())
    else eachInText(scalar.text, placeOnce, visit)
    return []
  })
}
