/** What a value is called: by its key, the words before it or its column, and by what holds it. */
import type { Address } from '@shared/diff/path'
import type { Step } from '../../session/step'
import type { Unit } from '../words'

/** A value, or a part of a text, in a step's request or answer. */
export interface Occurrence extends Unit {
  step: Step
  address: Address
  /** All of the string or number. */
  text: string
  /** It is the key at the end of its address, and not the value there. */
  isKey?: boolean
}

export const wordSet = (text: string): Set<string> => new Set(text.split(' '))

const ID_WORDS = wordSet(
  'id uuid guid key handle ref reference number no num nr token code cursor uri url slug pk identifier sha hash etag ' +
    'target parent which',
)
/** These name a record for people, and a server may take them for an id. */
const TITLE_WORDS = wordSet('name title subject label email username login filename path summary sku')
const AMOUNTS = wordSet(
  'page limit count offset quantity qty amount total size length priority level depth index line price max min ' +
    'timeout second ms duration step rating version revision top score percent age width height a b x y',
)
const ATTRIBUTES = wordSet(
  'status state type kind mode role format currency language locale color colour category sort unit encoding model',
)
/** These amounts and attributes never name a record, as `page` and `category` may. */
const NO_RECORDS = wordSet('priority level quantity qty amount price rating score size limit status state')
const PLAIN_WORDS = wordSet(
  'get set add new create created creating open opened read list update updated delete remove close make find show ' +
    'fetch by with for of to the a an is was as your has been result content structured text argument param data ' +
    'value item message it thi and under at equal eq in where filter record row next',
)
/** These plain words name a thing in `item_id` or `send_message`, although any answer may have them as a key. */
export const PLAIN_THINGS = wordSet('item message record row list filter')
const LONGEST_LEAD = 40
const LONGEST_ROW = 2000
const MOST_ITEMS = 50
const MOST_REMEMBERED = 500

const spelledWords = (name: string): string[] => name.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\p{ASCII}]+/gu) ?? []

const wordsByName = new Map<string, string[]>()

/** The words of a name or a text, in small letters and in the singular. */
export function wordsIn(name = ''): string[] {
  const known = wordsByName.get(name)
  if (known) return known
  const words = spelledWords(name.replace(/IDs\b/g, 'Ids')).map((word) =>
    word
      .toLowerCase()
      .replace(/ies$/, 'y')
      .replace(/(?<=\w[^su])s$/, ''),
  )
  if (wordsByName.size >= MOST_REMEMBERED) wordsByName.clear()
  if (name.length <= LONGEST_LEAD) wordsByName.set(name, words)
  return words
}

export const nounsIn = (words: string[]): string[] =>
  words.filter((word) => word.length > 1 && !ID_WORDS.has(word) && !TITLE_WORDS.has(word) && !PLAIN_WORDS.has(word))

export const overlap = (some: string[], others: string[]): boolean => some.some((word) => others.includes(word))

export const isIdKey = (key: string): boolean => ID_WORDS.has(wordsIn(key).at(-1) ?? '')
export const isTitleKey = (key: string): boolean => TITLE_WORDS.has(wordsIn(key).at(-1) ?? '')
export const isAttributeKey = (key: string): boolean => ATTRIBUTES.has(wordsIn(key).at(-1) ?? '')

export interface Names {
  /** The words of a value's key, or in a text the words before it. */
  own: string[]
  nouns: string[]
  /** The nouns of the object that holds the value. */
  holder: string[]
  /** The nouns of the name of its tool, prompt or resource. */
  tool: string[]
  /** The thing that its own words name, as `item_id` names an item. */
  qualifier: string | undefined
  /** What it is the id of, by its own words, or else by its holder or its tool. */
  thing: string | undefined
  isId: boolean
  /** It names the thing that its tool is named for, and no other. */
  isOwnId: boolean
  isTitle: boolean
  /** It says how many or how much. */
  isAmount: boolean
  /** It is one of a few choices, such as a status. */
  isAttribute: boolean
  /** It says where a list goes on, or which version of a record was read. */
  isPosition: boolean
  /** It is all of its string or number. */
  isWhole: boolean
  /** It is a part of a text that has spaces. */
  isInProse: boolean
}

/** The header of a value's column, if its line is a row of a table that is drawn with bars. */
function columnOf({ text, start }: Occurrence): string | undefined {
  if (
    !text
      .slice(Math.max(0, start - LONGEST_LEAD), start)
      .trimEnd()
      .endsWith('|')
  )
    return undefined
  const before = text.slice(Math.max(0, start - LONGEST_ROW), start)
  const row = before.slice(before.lastIndexOf('\n') + 1)
  if (row === before) return undefined
  const header = /^.*\|.*$/m.exec(text.slice(0, LONGEST_ROW))?.[0]
  return header?.split('|')[row.split('|').length - 1]
}

/** Each item of `id IN (7, 8)` has the words that stand before the first. */
function leadOf({ text, start }: Occurrence): string {
  let end = start
  for (let left = MOST_ITEMS; left > 0; left--) {
    const item = /[\w-]*\d["']?, ?["']?$/.exec(text.slice(Math.max(0, end - LONGEST_LEAD), end))
    if (!item) break
    end -= item[0].length
  }
  const lead = text.slice(Math.max(0, end - LONGEST_LEAD), end).replace(/\bin \(["']?$/i, '')
  return lead.slice(Math.max(lead.lastIndexOf('\n'), lead.lastIndexOf(', '), lead.lastIndexOf('. ')) + 1)
}

/** `{ "id": { "equals": 7 } }` is called `id`. */
function keysOf(address: Address): string[] {
  const keys = address.filter((key) => typeof key === 'string')
  const isOperator = /^\$?(?:eq|equals|in|is|value|values)$/.test(keys.at(-1) ?? '') && keys.length > 3
  return isOperator ? keys.slice(0, -1) : keys
}

export function namesOf(occurrence: Occurrence): Names {
  const { step, address, text, value, end, isKey = false } = occurrence
  const keys = keysOf(isKey ? address.slice(0, -1) : address)
  const key = keys.at(-1) ?? ''
  const isWhole = text === value
  const isInProse = !isWhole && /\s/.test(text)
  const lead = isWhole ? '' : (columnOf(occurrence) ?? leadOf(occurrence))
  const own = isWhole ? wordsIn(key) : wordsIn(lead).slice(-2)
  const last = own.at(-1) ?? ''
  const toolWords = wordsIn(step.name?.slice(0, 200))
  // `set_priority` names what it changes, and not the thing that it is given.
  const isSet = (word: string): boolean => toolWords[0] === 'set' && NO_RECORDS.has(word)
  const tool = nounsIn(toolWords).filter((word) => !isSet(word))
  const isId =
    isKey ||
    lead.endsWith('#') ||
    (isWhole ? own.some((word) => ID_WORDS.has(word)) && !/^(?:number|num|no)_?of/i.test(key) : ID_WORDS.has(last)) ||
    (!isWhole && !isInProse && isIdKey(key))
  const isNamedForTool = tool.includes(last)
  // `stars: 1` and `3 items` count something, and `tickets: [1]` does not.
  const isCounting = isWhole
    ? /[a-z]{2}[^su]s$/.test(key) && address.at(-1) === key
    : !isNamedForTool && /^ ?(?:%|ms\b|[a-z]{2,}[^su\W]s\b)/.test(text.slice(end, end + LONGEST_LEAD))
  const isAmountWord = AMOUNTS.has(last) && (isWhole || last.length > 1) && !isNamedForTool
  const holder = nounsIn(wordsIn(isWhole && !isKey ? keys.at(-2) : key))
  const qualifier = isKey ? undefined : (nounsIn(own).at(-1) ?? own.findLast((word) => PLAIN_THINGS.has(word)))
  // As the first word of a tool's name, `list` is a verb.
  const plainThing = toolWords.findLast(
    (word, at) => PLAIN_THINGS.has(word) && (at > 0 || /^(?:item|message|row)$/.test(word)),
  )
  const toolThing = plainThing === toolWords.at(-1) ? plainThing : (tool.at(-1) ?? plainThing)
  return {
    own,
    // The name of an object whose keys are ids may be that of its values, as `changes` is.
    nouns: isKey ? [] : nounsIn(own),
    holder,
    tool,
    qualifier,
    thing: qualifier ?? holder.at(-1) ?? toolThing,
    isId,
    isOwnId: qualifier === undefined ? isId : toolWords.includes(qualifier),
    isTitle: TITLE_WORDS.has(last),
    isAmount: !isId && /^-?[\d.]+$/.test(value) && (isAmountWord || isCounting),
    isAttribute: !isId && ATTRIBUTES.has(last) && !isNamedForTool,
    isPosition: /^(?:cursor|token|etag|version|revision)$/.test(last) || (own[0] === 'next' && isAmountWord),
    isWhole,
    isInProse,
  }
}
