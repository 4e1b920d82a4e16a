/** Whether a value is one that a scenario has saved, or only happens to equal it. */
import { wordSet, wordsIn } from '../carry/names'

/** A value and the names around it. */
export interface Sighting {
  /** All of the string or number that holds the value. */
  text: string
  start: number
  end: number
  /** The keys that lead to it, the innermost last. */
  keys: string[]
  /** The tool, prompt or resource of its call. */
  subject: string
}

export interface SavedThing {
  value: string
  /** The variable's name, and the key that the value had or the words before it. */
  names: string[]
  /** The tool that gave it, and the key of the object that held it. */
  around: string[]
}

const ID_WORDS = wordSet('id uuid guid key handle ref reference number no num nr pk slug')
const AMOUNTS = wordSet(
  'page limit count offset quantity qty amount total size length priority level depth index line price cost max min ' +
    'timeout second ms duration step rating version score sum of',
)
/** These say nothing of what a thing is. */
const FILLERS = wordSet(
  'get set add new create created open read list update delete remove close make find show fetch search by with for ' +
    'to the a an is was has as your in result content structured text json argument arg param data value item record ' +
    'row entry message error',
)
/** A value under such a key refers to some record. */
const REFERRING = /^(?:parent|target|source|[a-z]{3,}ed)$/
/** A unit or a plural, as in "7 ms" or "7 stars". */
const COUNTED = /^(?: ?[%€$£]| (?:of|[kMG]B|[A-Z]{3}|(?!is\b|was\b|has\b|exists\b|does\b)[a-z]*s)\b)/

const nounsIn = (words: string[]): string[] => words.filter((word) => !ID_WORDS.has(word) && !FILLERS.has(word))

/** Nothing else is likely to be spelt so. */
function isParticular(value: string): boolean {
  if (/^-?[\d.]+$/.test(value)) return /^\d{6,}$/.test(value) && !value.endsWith('000')
  const isDate = /^\d{4}-\d\d-\d\d$/.test(value)
  return !isDate && (/\d/.test(value) ? value.length >= 5 : value.length >= 12)
}

interface Reading {
  /** What the saved value is a name of, such as "ticket". */
  things: string[]
  own: string[]
  /** The call that the value is seen in had sent it. */
  wasSent: boolean
}

function isSameUnderKey({ value, names }: SavedThing, { keys, subject }: Sighting, reading: Reading): boolean {
  const { things, own, wasSent } = reading
  const key = wordsIn(keys.at(-1))
  const isThing = (word: string): boolean => things.includes(word)
  const isNamedAlike = key.length > 0 && names.some((name) => wordsIn(name).join() === key.join())
  const isId = ID_WORDS.has(key.at(-1) ?? '')
  if (isId && nounsIn(key).length === 0) {
    // A bare "id" is of the object that holds it, or else of what the tool is about.
    const holder = nounsIn(wordsIn(keys.at(-2)))
    if (holder.length > 0) return holder.some(isThing) || value.length >= 3
    if (!isNamedAlike && !own.some((word) => ID_WORDS.has(word)) && !nounsIn(wordsIn(subject)).some(isThing))
      return false
    const about = nounsIn(wordsIn(subject))
    return wasSent || value.length >= 3 || about.length === 0 || about.some(isThing)
  }
  if (isNamedAlike) return true
  if (AMOUNTS.has(key.at(-1) ?? '')) return false
  if (isThing(nounsIn(key).at(-1) ?? '')) return true
  const isReference = REFERRING.test(nounsIn(key).at(-1) ?? key[0] ?? '')
  if (isReference) return wasSent || value.length >= 3
  return nounsIn(key).length === 0 && wasSent && value.length >= 3
}

function isSameInText(
  { value }: SavedThing,
  { text, start, end }: Sighting,
  { things, own, wasSent }: Reading,
): boolean {
  const lead = text.slice(Math.max(0, start - 40), start)
  const trail = text.slice(end, end + 20)
  const before = wordsIn(/[^\n,;|]*$/.exec(lead)?.[0]).slice(-2)
  const last = before.at(-1) ?? ''
  const isThing = (word: string): boolean => things.includes(word)
  const isNumber = /^[\d.]+$/.test(value)
  if (!isNumber) return own.includes(last) || (wasSent && value.length >= 4) || /["'/]$/.test(lead)
  if (/[$€£]$/.test(lead)) return false
  const isLabelled = lead.endsWith('#') || ID_WORDS.has(last)
  const nouns = nounsIn(before)
  if (isLabelled) return nouns.length === 0 || nouns.some(isThing) || wasSent || value.length >= 3
  // "Tickets: 7" is a count, and "ticket 7" or "/tickets/7" is a name.
  if (isThing(last)) return !/s:? $/.test(lead)
  if (COUNTED.test(trail) || (AMOUNTS.has(last) && !own.includes(last))) return false
  const isField = /\w["']?\s*[:=]\s*$/.test(lead) && !REFERRING.test(last)
  if (isField) return own.includes(last)
  const opensLine = /(?:^|\n)[\s|*-]*$/.test(lead) && /^\s*[:|]/.test(trail)
  return (wasSent && (value.length >= 3 || opensLine || REFERRING.test(last))) || (opensLine && value.length >= 3)
}

/** The sighting has the saved value's spelling. `wasSent` says that its call had sent the saved value. */
export function isSameThing(saved: SavedThing, sighting: Sighting, wasSent: boolean): boolean {
  if (isParticular(saved.value)) return true
  const own = saved.names.flatMap((name) => wordsIn(name))
  const named = nounsIn(own)
  const isIdOfItsTool = own.some((word) => ID_WORDS.has(word)) || named.length === 0
  const things = isIdOfItsTool ? [...named, ...nounsIn(saved.around.flatMap((name) => wordsIn(name)))] : named
  const reading = { things, own, wasSent }
  const isWhole = sighting.end - sighting.start === sighting.text.length && sighting.keys.at(-1) !== 'text'
  return isWhole ? isSameUnderKey(saved, sighting, reading) : isSameInText(saved, sighting, reading)
}
