/** The values that an export leaves in, though they may be secrets. They are read from what goes out. */
import { checkPath } from '@shared/diff/jsonpath'
import type { Exported, StayingPlace } from '@shared/sessions'
import type { SecretSet } from '../secrets/secret-set'
import { findInJson } from './json-walk'
import { eachRandom, PLAIN_OUTPUT, placeOf } from './places'
import { hintOf } from './secrets-found'
import { isStructural } from './structural'

const MOST_PLACES = 5000
const MOST_EXAMPLES = 3
/** Stands for every place, in a choice of what to redact. */
const ANYWHERE = '*'

type Kind = StayingPlace['kind']

/** Whether this, given as a path to redact, chooses values that a preview lists. */
export const isListedChoice = (path: string): boolean => /^(?:random|words):/.test(path)

/** Throws a UserError for a path to redact that is neither a JSONPath nor such a choice. */
export function checkPaths(paths: string[]): void {
  for (const path of paths) if (!isListedChoice(path)) checkPath(path)
}

export const unmatchedRemarks = (paths: Iterable<string>): string[] =>
  Array.from(paths, (path) => `${path} matches nothing in this session.`)

/** The choices among the paths to redact that take this kind of value at this place. */
export const choicesFor = (choices: ReadonlySet<string>, kind: Kind, place: string): string[] =>
  [`${kind}:${place}`, `${kind}:${ANYWHERE}`].filter((choice) => choices.has(choice))

export class Staying {
  private readonly placeByChoice = new Map<string, StayingPlace>()

  /** A secret is rare and ids are many, so the places with the fewest values come first. */
  listed(most?: number): Pick<Exported, 'staying' | 'stayingCount'> {
    const places = [...this.placeByChoice.values()].sort((a, b) => a.count - b.count)
    return { staying: places.slice(0, most), stayingCount: places.length }
  }

  /** `words` are the ordinary words that are secrets in other places. */
  read(text: string, isJson: boolean, isMessage: boolean, words: SecretSet<unknown>): void {
    eachRandom(text, isJson, (value, place) => this.add('random', value, place))
    if (words.find(text).length === 0) return
    const addWords = (plain: string, place: () => string): [] => {
      for (const { start, end } of words.findVerbatim(plain)) this.add('words', plain.slice(start, end), place())
      return []
    }
    if (!isJson) addWords(text, () => PLAIN_OUTPUT)
    else
      findInJson(text, (scalar) =>
        scalar.holdsJson || isStructural(scalar, isMessage) ? [] : addWords(scalar.text, () => placeOf(text, scalar)),
      )
  }

  private add(kind: Kind, value: string, place: string): void {
    if (this.placeByChoice.size >= MOST_PLACES && !this.placeByChoice.has(`${kind}:${place}`)) place = ANYWHERE
    const redact = `${kind}:${place}`
    let row = this.placeByChoice.get(redact)
    if (!row) {
      row = structuredClone({ kind, place, redact, examples: [], count: 0 })
      this.placeByChoice.set(row.redact, row)
    }
    row.count++
    if (row.examples.length < MOST_EXAMPLES && !row.examples.includes(hintOf(value))) row.examples.push(hintOf(value))
  }
}
