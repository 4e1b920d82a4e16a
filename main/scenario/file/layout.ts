/** Where the entries of a YAML list or map stand in its text. */
import { isCollection, isMap, isNode, isPair, isScalar, isSeq, type YAMLMap, type YAMLSeq } from 'yaml'
import type { Address } from '@shared/diff/path'
import { startOf, yamlDocument } from '../../util/yaml'

export type Collection = YAMLMap | YAMLSeq

/** The text of one item or member. In block style it is whole lines, with their line ends. */
export interface Entry {
  /** The start of the comment lines directly above it. Without any, its own start. */
  top: number
  start: number
  end: number
}

export const keyOf = (pair: unknown): string | undefined =>
  isPair(pair) && isScalar(pair.key) ? pair.key.source : undefined

export const positionOf = (collection: Collection, key: string | number): number =>
  typeof key === 'number' ? key : collection.items.findIndex((pair) => keyOf(pair) === key)

/** An alias is not followed. */
export function nodeAt(text: string, address: Address): unknown {
  let node: unknown = yamlDocument(text).document?.contents
  for (const key of address) {
    if (isSeq(node)) node = node.items[Number(key)]
    else node = isMap(node) ? node.items[positionOf(node, key)]?.value : undefined
  }
  return node
}

/** Where a node's own text ends, before any comment. */
export function endOf(text: string, node: unknown): number {
  if (isPair(node)) return Math.max(endOf(text, node.key), endOf(text, node.value))
  if (isCollection(node) && !node.flow) return endOf(text, node.items.at(-1))
  if (!isNode(node) || !node.range) return 0
  const [start, end] = node.range
  // Only a text that keeps its last line ends owns the empty lines after it.
  const keepsLineEnds = /^[|>]\d?\+/.test(text.slice(start, start + 3))
  return keepsLineEnds
    ? end - (/\r?\n$/.exec(text.slice(start, end))?.[0].length ?? 0)
    : text.slice(0, end).trimEnd().length
}

export const lineStart = (text: string, at: number): number => (at === 0 ? 0 : text.lastIndexOf('\n', at - 1) + 1)

export const nextLine = (text: string, at: number): number => text.indexOf('\n', at) + 1 || text.length

export const columnOf = (text: string, node: unknown): number => startOf(node) - lineStart(text, startOf(node))

export const isBlank = (text: string): boolean => text.trim() === ''

/** The column of the comment that is all of the line at this offset, or -1 if the line is something else. */
const commentColumn = (text: string, at: number): number =>
  /^[ \t]*#/.exec(text.slice(at, nextLine(text, at)))?.[0].indexOf('#') ?? -1

/** The first line from here on that is neither empty nor a comment. */
function nextContent(text: string, from: number): number {
  let at = from
  while (at < text.length && (commentColumn(text, at) >= 0 || isBlank(text.slice(at, nextLine(text, at)))))
    at = nextLine(text, at)
  return at
}

/** The first member of a list's item shares its line with the dash, and so does not start at the start of a line. */
export function entriesOf(text: string, collection: Collection): Entry[] {
  const entries: Entry[] = []
  const column = columnOf(text, collection)
  for (const item of collection.items) {
    if (collection.flow) {
      const start = startOf(isPair(item) ? item.key : item)
      entries.push({ top: start, start, end: endOf(text, item) })
      continue
    }
    const previous = entries.at(-1)
    let start = previous ? nextContent(text, previous.end) : lineStart(text, startOf(collection))
    if (!previous && !isBlank(text.slice(start, startOf(collection)))) start = startOf(collection)
    let top = start
    while (top > (previous?.end ?? 0) && text[top - 1] === '\n' && commentColumn(text, lineStart(text, top - 1)) >= 0)
      top = lineStart(text, top - 1)
    let end = nextLine(text, endOf(text, item))
    while (commentColumn(text, end) > column) end = nextLine(text, end)
    entries.push({ top, start, end })
  }
  return entries
}
