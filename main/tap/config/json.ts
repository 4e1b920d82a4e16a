/** Changes JSON in its text, by as few characters as will do, so that its comments and its layout stay. */
import { isDeepStrictEqual } from 'node:util'
import { applyEdits, type Edit, findNodeAtLocation, type Node, parse, parseTree } from 'jsonc-parser'
import type { Settings, Syntax } from './entry'

export const span = (from: number, to: number, content = ''): Edit => ({ offset: from, length: to - from, content })

/** A value as JSON on one line. */
export function written(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(written).join(', ')}]`
  if (typeof value !== 'object' || value === null) return JSON.stringify(value)
  return `{ ${Object.entries(value)
    .map(([key, item]) => propertyText(key, item))
    .join(', ')} }`
}

const propertyText = (key: string, value: unknown): string => `${JSON.stringify(key)}: ${written(value)}`

/** How many items two lists end with, if one list only has more items at its start than the other. Otherwise 0. */
export function sharedTail(old: unknown[], value: unknown): number {
  if (!Array.isArray(value)) return 0
  const count = Math.min(old.length, value.length)
  return isDeepStrictEqual(old.slice(-count), value.slice(-count)) ? count : 0
}

const keyOf = (property: Node): string => String(property.children?.[0]?.value)
const endOf = ({ offset, length }: Node): number => offset + length

/** The line break and the indentation before a node, or a space if it does not begin its line. */
const gapBefore = (text: string, node: Node): string =>
  /\r?\n[ \t]*$/.exec(text.slice(node.parent?.offset, node.offset))?.[0] ?? ' '

/** A list that only gains or loses items at its start keeps the others, with their comments. */
function valueEdit(text: string, node: Node, value: unknown): Edit {
  const items = node.type === 'array' ? (node.children ?? []) : []
  const kept = sharedTail(
    items.map((item) => item.value),
    value,
  )
  if (kept === 0) return span(node.offset, endOf(node), written(value))
  const added = (value as unknown[]).slice(0, -kept).map(written).join(', ')
  return span(items[0]!.offset, items.at(-kept)!.offset, added && `${added},${gapBefore(text, items[0]!)}`)
}

/** Takes a property out, and keeps the comments before it. */
function removal(text: string, property: Node, all: Node[]): Edit {
  const previous = all[all.indexOf(property) - 1]
  if (!previous) return span(property.offset, all[1]?.offset ?? endOf(property))
  const comments = text.slice(endOf(previous), property.offset).replace(/^\s*,/, '')
  return span(endOf(previous), endOf(property), comments.trim() && comments)
}

function editsOf(text: string, all: Node[], changes: Settings): Edit[] {
  const touched = all.filter((property) => Object.hasOwn(changes, keyOf(property)))
  const isRemoved = (property: Node): boolean => changes[keyOf(property)] === undefined
  const set = Object.keys(changes).filter((key) => changes[key] !== undefined)
  const added = set.filter((key) => !all.some((property) => keyOf(property) === key))
  const [first, ...others] = touched
  if (!first) return []
  // When keys are exchanged for others, all that changes is written where the first of the old keys stood.
  if (added.length > 0 && touched.some(isRemoved)) {
    const properties = set.map((key) => propertyText(key, changes[key])).join(`,${gapBefore(text, first)}`)
    return [span(first.offset, endOf(first), properties), ...others.map((property) => removal(text, property, all))]
  }
  const edits = touched.map((property) =>
    isRemoved(property)
      ? removal(text, property, all)
      : valueEdit(text, property.children![1]!, changes[keyOf(property)]),
  )
  return [...edits, ...added.map((key) => span(endOf(first), endOf(first), `, ${propertyText(key, changes[key])}`))]
}

export const JSONC: Syntax = {
  read: (text) => parse(text, [], { allowTrailingComma: true }),
  change(text, path, changes) {
    const root = parseTree(text, [], { allowTrailingComma: true })
    return applyEdits(text, editsOf(text, (root && findNodeAtLocation(root, path))?.children ?? [], changes))
  },
}
