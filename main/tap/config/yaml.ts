/** Changes YAML in its text, since the library would lay the whole document out anew. */
import { isDeepStrictEqual } from 'node:util'
import { applyEdits, type Edit } from 'jsonc-parser'
import { isMap, isNode, isScalar, isSeq, type Pair, visit, type YAMLMap } from 'yaml'
import { UserError } from '@shared/errors'
import { yamlDocument } from '../../config/import/syntax'
import type { Syntax } from './settings-entry'

const span = (from: number, to: number, content = ''): Edit => ({ offset: from, length: to - from, content })
const startOf = (node: unknown): number => (isNode(node) && node.range?.[0]) || 0
/** A block's range takes in the line break after it. */
const endOf = (node: unknown, text: string): number =>
  text.slice(0, (isNode(node) && node.range?.[1]) || 0).trimEnd().length

/** JSON is YAML too. */
const written = (value: unknown): string =>
  Array.isArray(value) ? `[${value.map(written).join(', ')}]` : JSON.stringify(value)

/** A line break, and the indentation up to this place. */
const lineTo = (text: string, at: number): string =>
  `${text.includes('\r\n') ? '\r\n' : '\n'}${text.slice(text.lastIndexOf('\n', at - 1) + 1, at).replace(/[^\t]/g, ' ')}`

/** A list that only gains or loses items at its start keeps the others, with their comments. */
function valueEdit(text: string, { key, value: node }: Pair, value: unknown): Edit {
  const whole = span(
    text.indexOf(':', endOf(key, text)) + 1,
    Math.max(endOf(node, text), endOf(key, text) + 1),
    ` ${written(value)}`,
  )
  if (!isSeq(node) || !Array.isArray(value) || node.items.length === 0 || value.length === 0) return whole
  const old = node.items.map((item) => (isScalar(item) ? item.source : undefined))
  const shared = Math.min(old.length, value.length)
  if (!isDeepStrictEqual(old.slice(-shared), value.slice(-shared))) return whole
  const first = startOf(node.items[0])
  const gap = node.flow ? ', ' : `${lineTo(text, startOf(node))}- `
  const added = value.slice(0, -shared).map((item) => written(item) + gap)
  return span(first, startOf(node.items[old.length - shared]), added.join(''))
}

function editsOf(text: string, map: YAMLMap, changes: Record<string, unknown>): Edit[] {
  const keyOf = ({ key }: Pair): string => (isScalar(key) ? String(key.value) : '')
  const gap = map.flow ? ', ' : lineTo(text, startOf(map.items[0]?.key))
  const added = Object.entries(changes)
    .filter(([key, value]) => value !== undefined && !map.has(key))
    .map(([key, value]) => `${key}: ${written(value)}`)
  const edits = map.items.flatMap((pair, at): Edit[] => {
    if (!Object.hasOwn(changes, keyOf(pair))) return []
    const value = changes[keyOf(pair)]
    if (value !== undefined) return [valueEdit(text, pair, value)]
    const [from, to] = [startOf(pair.key), endOf(pair.value, text)]
    // What is new takes the place of the first key that goes.
    if (added.length > 0) return [span(from, to, added.splice(0).join(gap))]
    if (at === 0) return [span(from, startOf(map.items[1]?.key))]
    return [span(text.slice(0, from).replace(map.flow ? /,\s*$/ : /\r?\n[ \t]*$/, '').length, to)]
  })
  const valueEnd = endOf(map.items.at(-1)?.value, text)
  const end = map.flow ? valueEnd : valueEnd + text.slice(valueEnd).search(/\r?\n|$/)
  return added.length > 0 ? [...edits, span(end, end, gap + added.join(gap))] : edits
}

export const YAML: Syntax = {
  read(text) {
    const { document } = yamlDocument(text)
    // An argument that is written 007 or true means those characters.
    if (document)
      visit(document, {
        Seq: (_key, { items }) => items.forEach((item) => isScalar(item) && (item.value = item.source)),
      })
    return document?.toJS()
  },
  change(text, path, changes) {
    const map = yamlDocument(text).document?.getIn(path, true)
    if (!isMap(map)) throw new UserError('This entry is an alias of another, so it must be changed by hand.')
    return applyEdits(text, editsOf(text, map, changes))
  },
}
