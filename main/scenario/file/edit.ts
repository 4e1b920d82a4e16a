/** Adds to a scenario's text. Nothing that is there is printed again, so comments and layout stay as they are. */
import { isAlias, isCollection, isMap, isNode, isPair, isScalar, isSeq, type YAMLMap, type YAMLSeq } from 'yaml'
import { UserError } from '@shared/errors'
import type { Json, JsonObject } from '@shared/json/value'
import { startOf, yamlDocument } from '../../util/yaml'
import { itemLines, memberLines, onOneLine, stepLines } from '../../run/scenario-text'

/** What is added, as it is written inside brackets and as lines of its own. */
interface Addition {
  inline: string
  lines: string[]
}

const member = (key: string, value: Json): Addition => ({
  inline: onOneLine(new Map([[key, value]])).slice(2, -2),
  lines: memberLines(key, value),
})

/** Where a node's own text ends, before any comment. */
function endOf(text: string, node: unknown): number {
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

const columnOf = (text: string, node: unknown): number => startOf(node) - text.lastIndexOf('\n', startOf(node) - 1) - 1

function belowLine(text: string, at: number, indent: number, lines: string[]): string {
  const end = at + text.slice(at).search(/\r?\n|$/)
  const lineEnd = text.includes('\r\n') ? '\r\n' : '\n'
  return text.slice(0, end) + lines.map((line) => lineEnd + ' '.repeat(indent) + line).join('') + text.slice(end)
}

function append(text: string, collection: YAMLMap | YAMLSeq, { inline, lines }: Addition): string {
  const last = collection.items.at(-1)
  if (!collection.flow) return belowLine(text, endOf(text, last), columnOf(text, collection), lines)
  const at = last === undefined ? startOf(collection) + 1 : endOf(text, last)
  return `${text.slice(0, at)}${last === undefined ? '' : ', '}${inline}${text.slice(at)}`
}

/** Adds to the list or the names under a key, which need not be there yet. `whole` is the key's value in that case. */
function appendUnder(text: string, parent: YAMLMap, key: string, addition: Addition, whole: Json): string {
  const pair = parent.items.find((item) => isScalar(item.key) && item.key.value === key)
  const { value } = pair ?? {}
  if (Array.isArray(whole) ? isSeq(value) : isMap(value)) return append(text, value as YAMLSeq, addition)
  if (!pair) return append(text, parent, member(key, whole))
  if (isScalar(value) && value.source === '' && !parent.flow)
    return belowLine(text, endOf(text, pair.key), columnOf(text, parent) + 2, addition.lines)
  const obstacle = isAlias(value) ? 'is an alias here, so other steps share it' : 'is not a list here'
  throw new UserError(`"${key}" ${obstacle}. Add this in the file.`)
}

function rootOf(text: string): YAMLMap {
  const root = yamlDocument(text).document?.contents
  if (!isMap(root)) throw new UserError('This file is not a scenario yet. It needs "steps:".')
  return root
}

function stepOf(text: string, number: number): YAMLMap {
  const root = rootOf(text)
  const step = ['steps', 'finally'].flatMap((key) => {
    const list = root.get(key, true)
    return isSeq(list) ? list.items : []
  })[number - 1]
  if (!isMap(step)) throw new UserError(`Step ${number} is an alias, so other steps share it. Add this in the file.`)
  return step
}

export const withStep = (text: string, step: JsonObject): string =>
  appendUnder(text, rootOf(text), 'steps', { inline: onOneLine(step), lines: stepLines(step) }, [step])

export const withExpectation = (text: string, step: number, entry: JsonObject): string =>
  appendUnder(text, stepOf(text, step), 'expect', { inline: onOneLine(entry), lines: itemLines(entry) }, [entry])

export const withSaved = (text: string, step: number, name: string, path: string): string =>
  appendUnder(text, stepOf(text, step), 'save', member(name, path), new Map([[name, path]]))
