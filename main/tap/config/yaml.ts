/** Changes YAML in its text, since the library would lay the whole document out anew. */
import { applyEdits, type Edit } from 'jsonc-parser'
import { isMap, isNode, isScalar, isSeq, type Pair, type YAMLMap } from 'yaml'
import { UserError } from '@shared/errors'
import { printJson } from '@shared/json/value'
import { startOf, Yaml, yamlDocument } from '../../util/yaml'
import type { Settings, Syntax } from './entry'
import { sharedTail, span, written } from './json'

/** A block's range takes in the line break after it. */
const endOf = (node: unknown, text: string): number =>
  text.slice(0, (isNode(node) && node.range?.[1]) || 0).trimEnd().length

/** A line break, and the indentation up to this place. */
const lineTo = (text: string, at: number): string =>
  `${text.includes('\r\n') ? '\r\n' : '\n'}${text.slice(text.lastIndexOf('\n', at - 1) + 1, at).replace(/[^\t]/g, ' ')}`

/** A list that only gains or loses items at its start keeps the others, with their comments. */
function valueEdit(text: string, { key, value: node }: Pair, value: unknown): Edit {
  const items = isSeq(node) ? node.items : []
  const kept = sharedTail(
    items.map((item) => isScalar(item) && item.source),
    value,
  )
  const keyEnd = endOf(key, text)
  if (kept === 0 || !isSeq(node))
    return span(text.indexOf(':', keyEnd) + 1, Math.max(endOf(node, text), keyEnd + 1), ` ${written(value)}`)
  const gap = node.flow ? ', ' : `${lineTo(text, startOf(node))}- `
  const added = (value as unknown[]).slice(0, -kept).map((item) => written(item) + gap)
  return span(startOf(items[0]), startOf(items.at(-kept)), added.join(''))
}

function editsOf(text: string, map: YAMLMap, changes: Settings): Edit[] {
  const keyOf = ({ key }: Pair): string => (isScalar(key) ? String(key.value) : '')
  const gap = map.flow ? ', ' : lineTo(text, startOf(map.items[0]?.key))
  const added = Object.entries(changes)
    .filter(([key, value]) => value !== undefined && !map.has(key))
    .map(([key, value]) => `${key}: ${written(value)}`)
  const edits = map.items.flatMap((pair, at): Edit[] => {
    if (!Object.hasOwn(changes, keyOf(pair))) return []
    const value = changes[keyOf(pair)]
    if (value !== undefined) return [valueEdit(text, pair, value)]
    const from = startOf(pair.key)
    const to = endOf(pair.value, text)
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
    // An argument that is written 007 or true means those characters.
    const { root } = new Yaml(text, { scalarOf: ({ value, source = '' }) => (value === null ? null : source) })
    return JSON.parse(printJson(root))
  },
  change(text, path, changes) {
    const map = yamlDocument(text).document?.getIn(path, true)
    if (!isMap(map)) throw new UserError('This entry is an alias of another, so it must be changed by hand.')
    return applyEdits(text, editsOf(text, map, changes))
  },
}
