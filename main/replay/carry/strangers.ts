/** Tells when a call that should have made or changed the client's own record has answered with another. */
import { type Address, eachLeaf, printPath, valueAt } from '@shared/diff/path'
import { readTime } from '@shared/diff/times'
import type { JsonObject } from '@shared/json/value'
import { REDACTED } from '@shared/secrets'
import { textOf } from '../words'
import { isSteady, wordsOfText } from './identity'
import { isAttributeKey, isIdKey, wordSet, wordsIn } from './names'

const OWNERS = wordSet('owner author creator reporter tenant')
/** Only so many values of a request are looked for in its answer. */
const MOST_SENT = 20

interface Leaf {
  address: Address
  key: string
  text: string
}

/** A step's request and answer, in the session or in this run. */
export interface Exchange {
  request: JsonObject
  answer: JsonObject
}

function leavesOf(document: JsonObject): Leaf[] {
  const leaves: Leaf[] = []
  eachLeaf(document, (leaf, address) => {
    const text = textOf(leaf)
    const key = String(address.findLast((segment) => typeof segment === 'string'))
    if (text && !REDACTED.test(text)) leaves.push({ address: [...address], key, text })
  })
  return leaves
}

/** A text without its case, spaces and punctuation, which a server may tidy. */
const bare = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '')

const isNaming = ({ key, text }: Leaf): boolean =>
  text.length >= 3 && /\p{L}/u.test(text) && !isAttributeKey(key) && !readTime(text)

/** Such a key names another record, as `item_id` does. */
const isReference = (key: string): boolean => isIdKey(key) && wordsIn(key).length > 1

function isOwner({ address, text }: Leaf): boolean {
  const keys = address.slice(-2).flatMap((key) => wordsIn(String(key)))
  const isNamed = keys.some((word) => OWNERS.has(word)) || keys.slice(-2).join(' ') === 'created by'
  // The owners in a list are those of other rows, and an owner's id may be new in each run.
  return isNamed && address.slice(3).every((key) => typeof key === 'string') && isSteady(text)
}

/** A sentence that has only lost words tells of no other record. */
function hasNewWords(text: string, now: string): boolean {
  const known = new Set(wordsOfText(text.toLowerCase()))
  return wordsOfText(now.toLowerCase()).some((word) => isSteady(word) && !known.has(word))
}

/** Says what suggests another record, in words that follow the step's number. A value that is just missing does not. */
export function signOfStranger(recorded: Exchange, now: Exchange): string | undefined {
  const changed = leavesOf(recorded.answer).flatMap((leaf) => {
    const other = textOf(valueAt(now.answer, leaf.address))
    return other && bare(other) !== bare(leaf.text) ? { ...leaf, other } : []
  })
  if (changed.length === 0) return undefined
  const sent = leavesOf(recorded.request).filter(
    (leaf) => leaf.address[1] === 'arguments' && (isNaming(leaf) || isReference(leaf.key)),
  )
  let answered: string[] | undefined
  for (const leaf of sent.slice(0, MOST_SENT)) {
    const given = textOf(valueAt(now.request, leaf.address)) ?? ''
    const isReplaced = ({ key, text, other }: Leaf & { other: string }): boolean => {
      if (!isNaming(leaf)) return key === leaf.key && text === leaf.text && other !== given
      if (text === leaf.text) return !bare(given).startsWith(bare(other))
      return /\s/.test(text) && text.includes(leaf.text) && hasNewWords(text, other)
    }
    if (!changed.some(isReplaced)) continue
    answered ??= leavesOf(now.answer).map(({ text }) => bare(text))
    if (!isNaming(leaf) || !answered.some((text) => text.includes(bare(given))))
      return `no longer repeats what it was sent at ${printPath(leaf.address)}`
  }
  const owner = changed.find(isOwner)
  return owner && `now gives another ${printPath(owner.address)}`
}
