/** A YAML file as exact JSON values that know their lines. */
import { isAlias, isMap, isNode, isScalar, isSeq, type Pair, type Scalar } from 'yaml'
import { UserError } from '@shared/errors'
import { formatNumber, oneLine } from '@shared/format'
import { asString, isJsonNumber, isJsonObject, type Json, type JsonObject } from '@shared/json/value'
import { MAX_JSON_DEPTH } from '@shared/limits'
import { nearestWord } from '@shared/nearest'
import { SyntaxFault, yamlDocument } from '../../config/import/syntax'
import { isJsonNumberText } from './numbers'

export const MAX_YAML_BYTES = 4 * 2 ** 20
/** An alias may stand for other aliases, so a few lines can mean billions of values. */
const MOST_ALIASED_VALUES = 1_000_000

export type Container = JsonObject | Json[]
export type Key = string | number

/** A scenario, or its rows, cannot be used. Nothing was called. */
export class ScenarioFault extends UserError {
  constructor(
    readonly file: string,
    readonly line: number | undefined,
    readonly reason: string,
  ) {
    super(`${file}${line ? `:${line}` : ''}: ${reason}`)
  }
}

export function unknownWord(what: string, word: string, known: string[]): string {
  const nearest = nearestWord(word, known)
  return `"${oneLine(word, 80)}" is not a known ${what}.${nearest === undefined ? '' : ` The nearest is "${oneLine(nearest, 80)}".`}`
}

interface Anchored {
  value: Json
  size: number
  depth: number
}

export class Source {
  readonly root: Json
  private readonly lines = new WeakMap<Container, Map<Key | undefined, number>>()
  private readonly anchors = new Map<string, Anchored>()
  private readonly lineAt: (offset: number) => number
  private readonly counted = { all: 0, aliased: 0, deepest: 0 }

  constructor(
    readonly file: string,
    text: string,
  ) {
    if (text.length > MAX_YAML_BYTES)
      throw new ScenarioFault(
        file,
        undefined,
        `It is over the limit of ${MAX_YAML_BYTES / 2 ** 20} MiB for YAML. Put many rows in a CSV file.`,
      )
    try {
      const { document, lines } = yamlDocument(text.replace(/\r(?!\n)/g, '\n'))
      this.lineAt = (offset) => lines.linePos(offset).line
      this.root = this.valueOf(document?.contents, 0)
    } catch (error) {
      throw error instanceof SyntaxFault ? new ScenarioFault(file, error.line, error.message) : error
    }
  }

  /** Of a member or an item, or with no key, of the container itself. */
  lineOf(container: Container, key?: Key): number {
    const known = this.lines.get(container)
    return known?.get(key) ?? known?.get(undefined) ?? 1
  }

  fail(container: Container, key: Key | undefined, reason: string): never {
    throw new ScenarioFault(this.file, this.lineOf(container, key), reason)
  }

  /** Runs `read`, and puts a line to what it refuses. */
  at<Result>(container: Container, key: Key | undefined, read: () => Result): Result {
    try {
      return read()
    } catch (error) {
      if (error instanceof ScenarioFault || !(error instanceof UserError)) throw error
      return this.fail(container, key, error.message)
    }
  }

  /** Refuses a key that the JSON Schema of this part does not have. */
  requireKnown(object: JsonObject, what: string, { properties }: { properties: object }, isExempt?: RegExp): void {
    const known = Object.keys(properties)
    for (const key of object.keys())
      if (!known.includes(key) && !isExempt?.test(key))
        this.fail(object, key, unknownWord(`key of ${what}`, key, known))
  }

  object(parent: JsonObject, key: string): JsonObject | undefined {
    const value = parent.get(key) ?? undefined
    return value === undefined || isJsonObject(value)
      ? value
      : this.fail(parent, key, `"${key}" should hold names with values, such as { a: 1 }.`)
  }

  /** A number or a word such as true is taken as it is spelt. */
  text(parent: JsonObject, key: string): string | undefined {
    const value = parent.get(key)
    if (value === undefined) return undefined
    const text = isJsonNumber(value) ? value.number : typeof value === 'boolean' ? String(value) : asString(value)
    return text || this.fail(parent, key, `"${key}" should be a text.`)
  }

  number(parent: JsonObject, key: string, words: string, fits: (value: number) => boolean): number | undefined {
    const value = parent.get(key)
    if (value === undefined) return undefined
    return isJsonNumber(value) && fits(Number(value.number))
      ? Number(value.number)
      : this.fail(parent, key, `"${key}" should be ${words}.`)
  }

  private lineOfNode(node: unknown): number {
    return this.lineAt((isNode(node) && node.range?.[0]) || 0)
  }

  private refuse(node: unknown, reason: string): never {
    throw new ScenarioFault(this.file, this.lineOfNode(node), reason)
  }

  private valueOf(node: unknown, depth: number): Json {
    const { counted } = this
    if (isAlias(node)) {
      const anchored =
        this.anchors.get(node.source) ?? this.refuse(node, unknownWord('anchor', node.source, [...this.anchors.keys()]))
      counted.all += anchored.size
      counted.deepest = Math.max(counted.deepest, depth + anchored.depth)
      if ((counted.aliased += anchored.size) > MOST_ALIASED_VALUES)
        this.refuse(node, `The aliases stand for more than the limit of ${formatNumber(MOST_ALIASED_VALUES)} values.`)
      if (counted.deepest > MAX_JSON_DEPTH)
        this.refuse(node, `This is nested deeper than the limit of ${MAX_JSON_DEPTH}.`)
      return anchored.value
    }
    const before = { ...counted }
    counted.deepest = depth
    const value = isMap(node)
      ? this.objectOf(node.items, depth)
      : isSeq(node)
        ? this.listOf(node.items, depth)
        : isScalar(node)
          ? this.scalarOf(node)
          : null
    // A long text costs what many values do.
    counted.all += 1 + (typeof value === 'string' ? value.length >> 6 : 0)
    if (isJsonObject(value) || Array.isArray(value)) this.lines.get(value)?.set(undefined, this.lineOfNode(node))
    if (isNode(node) && node.anchor)
      this.anchors.set(node.anchor, { value, size: counted.all - before.all, depth: counted.deepest - depth })
    counted.deepest = Math.max(counted.deepest, before.deepest)
    return value
  }

  private listOf(items: unknown[], depth: number): Json[] {
    const list = items.map((item) => this.valueOf(item, depth + 1))
    this.lines.set(list, new Map(items.map((item, at) => [at, this.lineOfNode(item)])))
    return list
  }

  private objectOf(pairs: Pair[], depth: number): JsonObject {
    const object: JsonObject = new Map()
    const own = new Map<Key | undefined, number>()
    for (const { key: keyNode, value: node } of pairs) {
      const key = isScalar(keyNode) ? keyNode.source : undefined
      if (key === undefined || (isScalar(keyNode) && keyNode.type === 'PLAIN' && key.endsWith('$') && isMap(node)))
        this.refuse(keyNode, 'A key should be a word. Inside { } or [ ], put a ${variable} in quotes.')
      if (node === null)
        this.refuse(
          keyNode,
          `"${oneLine(key, 80)}" has no value. Put a space after a colon, and quotes around a text that has a comma.`,
        )
      const value = this.valueOf(node, depth + 1)
      if (own.has(key)) this.refuse(keyNode, `"${oneLine(key, 80)}" is given twice. It is on line ${own.get(key)} too.`)
      if (isScalar(keyNode) && typeof keyNode.value === 'symbol') {
        for (const merged of Array.isArray(value) ? value : [value])
          for (const [name, item] of isJsonObject(merged)
            ? merged
            : this.refuse(keyNode, '<< should be given an alias of names with values.'))
            if (!object.has(name)) object.set(name, item)
      } else {
        own.set(key, this.lineOfNode(keyNode))
        object.set(key, value)
      }
    }
    this.lines.set(object, own)
    return object
  }

  private scalarOf(node: Scalar): Json {
    const { value, source = '' } = node
    if (value === null || typeof value === 'boolean') return value
    if (typeof value !== 'number') return typeof value === 'string' ? value : source
    const number = /^0[xo]/.test(source)
      ? String(BigInt(source))
      : source
          .replace(/^\+/, '')
          .replace(/^(-?)\./, '$10.')
          .replace(/\.(?!\d)/, '')
    if (isJsonNumberText(number)) return { number }
    return this.refuse(node, `${source} is not a number that JSON can carry. If it is text, put it in quotes.`)
  }
}
