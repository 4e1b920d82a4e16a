/** Changes to YAML text, which ends with a line end. What does not change is not printed again, so it stays as it is. */
import { isDeepStrictEqual } from 'node:util'
import { isCollection, isMap, isNode, isScalar, isSeq, type YAMLSeq } from 'yaml'
import type { Address } from '@shared/diff/path'
import { isJsonObject, type Json, type JsonObject } from '@shared/json/value'
import { itemLines, memberLines, onOneLine, stepLines } from '../../run/scenario-text'
import { startOf } from '../../util/yaml'
import {
  type Collection,
  columnOf,
  endOf,
  entriesOf,
  isBlank,
  keyOf,
  lineStart,
  nextLine,
  nodeAt,
  positionOf,
} from './layout'

/** An item or a member, as it is written inside brackets and as lines of its own. */
export interface Piece {
  inline: string
  lines: string[]
}

export const memberPiece = (key: string, value: Json): Piece => ({
  inline: onOneLine(new Map([[key, value]])).slice(2, -2),
  lines: memberLines(key, value),
})

export const stepPiece = (step: JsonObject): Piece => ({ inline: onOneLine(step), lines: stepLines(step) })

const itemPiece = (item: Json): Piece => ({ inline: onOneLine(item), lines: itemLines(item) })

const replaced = (text: string, start: number, end: number, put: string): string =>
  text.slice(0, start) + put + text.slice(end)

const lineEndAt = (text: string, at: number): string => (text[nextLine(text, at) - 2] === '\r' ? '\r\n' : '\n')

const indented = (lines: string[], column: number, lineEnd: string): string =>
  lines.map((line) => (line === '' ? '' : ' '.repeat(column) + line) + lineEnd).join('')

/** Puts pieces in, so that the first has this position. A list with empty lines between its items keeps to that. */
export function inserted(text: string, collection: Collection, position: number, pieces: Piece[]): string {
  const entries = entriesOf(text, collection)
  const [first, second] = entries
  const previous = entries[position - 1]
  const lineEnd = lineEndAt(text, startOf(collection))
  if (collection.flow || !first) {
    const lead = text.slice(lineStart(text, first?.start ?? 0), first?.start)
    const comma = first && isBlank(lead) ? `,${lineEnd}${lead}` : ', '
    const joined = pieces.map(({ inline }) => inline).join(comma)
    if (previous) return replaced(text, previous.end, previous.end, comma + joined)
    const at = first?.start ?? startOf(collection) + 1
    return replaced(text, at, at, first ? joined + comma : joined)
  }
  const column = columnOf(text, collection)
  const isSpaced = isSeq(collection) && second && /^[ \t]*\r?\n/.test(text.slice(first.end, second.top))
  const endsInGap = previous && isBlank(text.slice(lineStart(text, previous.end - 1), previous.end))
  const gap = isSpaced && !endsInGap ? lineEnd : ''
  const joined = pieces.map(({ lines }) => indented(lines, column, lineEnd)).join(gap)
  if (previous) return replaced(text, previous.end, previous.end, gap + joined)
  if (isSeq(collection)) return replaced(text, first.top, first.top, joined + gap)
  return replaced(text, startOf(collection), startOf(collection), joined.slice(column) + ' '.repeat(column))
}

/** Takes out an item or a member. The comments above it stay, unless they go to another place with it. */
export function removed(text: string, collection: Collection, position: number, withComments = false): string {
  const entries = entriesOf(text, collection)
  const entry = entries[position]!
  const previous = entries[position - 1]
  const next = entries[position + 1]
  if (collection.flow) {
    if (next && /^\s*,\s*$/.test(text.slice(entry.end, next.start))) return replaced(text, entry.start, next.start, '')
    if (previous && /^\s*,\s*$/.test(text.slice(previous.end, entry.start)))
      return replaced(text, previous.end, entry.end, '')
    const comma = /^\s*,/.exec(text.slice(entry.end))?.[0] ?? ''
    return replaced(text, entry.start, entry.end + comma.length, '')
  }
  if (next && entry.start !== lineStart(text, entry.start)) {
    const following = entry.end + text.slice(entry.end).search(/\S/)
    return replaced(text, entry.start, following, '')
  }
  const start = withComments ? entry.top : entry.start
  if (start === entry.top && next && isBlank(text.slice(entry.end, next.top)))
    return replaced(text, start, next.top, '')
  const isLastAfterGap = !next && previous && isBlank(text.slice(previous.end, start))
  return replaced(text, isLastAfterGap ? previous.end : start, entry.end, '')
}

/** Moves an item with the comments above it. What stands between the items stays where it is. */
export function moved(text: string, list: YAMLSeq, from: number, to: number): string {
  const entries = entriesOf(text, list)
  const texts = entries.map(({ top, end }) => text.slice(top, end))
  texts.splice(to, 0, ...texts.splice(from, 1))
  const parts = entries.map(({ top }, at) => text.slice(entries[at - 1]?.end ?? 0, top) + texts[at])
  return parts.join('') + text.slice(entries.at(-1)?.end)
}

/** An item as it is written, with the comments above it, to be put into another list. */
export function pieceOf(text: string, list: YAMLSeq, position: number, value: JsonObject): Piece {
  if (list.flow) return stepPiece(value)
  const { top, end } = entriesOf(text, list)[position]!
  const indent = new RegExp(`^ {0,${columnOf(text, list)}}`)
  const lines = text.slice(top, end).split(/\r?\n/).slice(0, -1)
  return { inline: onOneLine(value), lines: lines.map((line) => line.replace(indent, '')) }
}

const collectionAt = (text: string, address: Address): Collection => nodeAt(text, address) as Collection

/** Writes the difference between two values at this address, and leaves alone every part that is the same. */
export function changed(text: string, address: Address, before: Json, after: Json): string {
  if (isDeepStrictEqual(before, after)) return text
  const node = nodeAt(text, address)
  if (isMap(node) && isJsonObject(before) && isJsonObject(after) && after.size > 0)
    return changedMembers(text, address, before, after)
  if (isSeq(node) && Array.isArray(before) && Array.isArray(after) && after.length > 0)
    return changedItems(text, address, before, after)
  return written(text, address, after)
}

function changedMembers(text: string, address: Address, before: JsonObject, after: JsonObject): string {
  let previousKey: string | undefined
  for (const [key, value] of after) {
    const old = before.get(key)
    if (old !== undefined && isDeepStrictEqual(old, value)) {
      previousKey = key
      continue
    }
    const map = collectionAt(text, address)
    // A member that the map has only through `<<` gets a line of its own too.
    if (old === undefined || positionOf(map, key) < 0) {
      const position = previousKey === undefined ? 0 : positionOf(map, previousKey) + 1 || map.items.length
      text = inserted(text, map, position, [memberPiece(key, value)])
    } else text = changed(text, [...address, key], old, value)
    previousKey = key
  }
  for (const key of before.keys()) {
    if (after.has(key)) continue
    const map = collectionAt(text, address)
    if (positionOf(map, key) >= 0) text = removed(text, map, positionOf(map, key))
  }
  return text
}

function changedItems(text: string, address: Address, before: Json[], after: Json[]): string {
  const shorter = Math.min(before.length, after.length)
  let sameAtStart = 0
  while (sameAtStart < shorter && isDeepStrictEqual(before[sameAtStart], after[sameAtStart])) sameAtStart++
  let sameAtEnd = 0
  while (sameAtStart + sameAtEnd < shorter && isDeepStrictEqual(before.at(-1 - sameAtEnd), after.at(-1 - sameAtEnd)))
    sameAtEnd++
  const paired = shorter - sameAtEnd
  for (let at = sameAtStart; at < paired; at++) text = changed(text, [...address, at], before[at]!, after[at]!)
  for (let extra = before.length - after.length; extra > 0; extra--)
    text = removed(text, collectionAt(text, address), paired)
  const added = after.slice(paired, after.length - sameAtEnd)
  return added.length === 0 ? text : inserted(text, collectionAt(text, address), paired, added.map(itemPiece))
}

/** Writes a whole value in the place of another. A comment after a value that stays on its line stays too. */
function written(text: string, address: Address, value: Json): string {
  const parent = collectionAt(text, address.slice(0, -1))
  const position = positionOf(parent, address.at(-1)!)
  const item = parent.items[position]
  const node = nodeAt(text, address)
  const piece = isSeq(parent) ? itemPiece(value) : memberPiece(keyOf(item) ?? '', value)
  const isEmpty = !isNode(node) || (isScalar(node) && node.type === 'PLAIN' && node.source === '')
  const isInline = !isEmpty && !(isCollection(node) && !node.flow)
  if (isInline && (parent.flow || piece.lines.length === 1))
    return replaced(text, startOf(node), endOf(text, node), onOneLine(value))
  const { start, end } = entriesOf(text, parent)[position]!
  if (parent.flow) return replaced(text, start, end, piece.inline)
  const column = columnOf(text, parent)
  const lineEnd = lineEndAt(text, start)
  const [firstLine, ...rest] = piece.lines
  const comment = /^[ \t]+#[^\r\n]*/.exec(text.slice(endOf(text, item)))?.[0] ?? ''
  const lines = `${firstLine}${comment}${lineEnd}${indented(rest, column, lineEnd)}`
  return replaced(text, lineStart(text, start) + column, nextLine(text, endOf(text, item)), lines)
}
