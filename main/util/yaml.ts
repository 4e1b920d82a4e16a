/** The one reader of YAML. It gives exact JSON values that know their lines, and limits nesting and aliases. */
import { Composer, type CST, type Document, isAlias, isMap, isNode, isScalar, isSeq } from 'yaml'
import { Lexer, LineCounter, type Pair, Parser, type Scalar } from 'yaml'
import { SyntaxFault } from '@shared/errors'
import { formatNumber, oneLine } from '@shared/format'
import { isJsonNumber, isJsonObject, type Json, type JsonObject, tryParseJson } from '@shared/json/value'
import { MAX_JSON_DEPTH } from '@shared/limits'
import { unknownWord } from '@shared/nearest'

/** An alias may stand for other aliases, so a few lines can mean billions of values. */
const MOST_ALIASED_VALUES = 1_000_000
/** Toward that limit, a long text counts as one value for each so many characters. */
const CHARACTERS_PER_VALUE = 64
const TOO_DEEP = `This is nested deeper than the limit of ${MAX_JSON_DEPTH}.`

export type Container = JsonObject | Json[]
export type Key = string | number
type Refuse = (reason: string) => never

export interface YamlOptions {
  /** Formats differ in what a scalar such as `007` means. */
  scalarOf(node: Scalar, refuse: Refuse): Json
  /** Refuses what YAML allows but a person hardly means: a repeated key, a key with no value, a key that is not text. */
  isStrict?: boolean
  onRepeatedKey?(key: string, line: number): void
}

/** Every scalar but a boolean and null is the characters that were written, so `007` and `1.10` survive. */
export const numbersAsText = ({ value, source = '' }: Scalar): Json =>
  value === null || typeof value === 'boolean' ? value : source

/** A number that JSON can spell stays a number, as it was spelt. Any other, such as `007`, is text. */
export function numbersAsSpelt(node: Scalar): Json {
  const number = typeof node.value === 'number' ? tryParseJson(node.source ?? '') : undefined
  return isJsonNumber(number) ? number : numbersAsText(node)
}

function faultAt(lines: LineCounter, offset: number, message: string): SyntaxFault {
  const { line, col } = lines.linePos(offset)
  return new SyntaxFault(message, line, col)
}

/** Stops at the limit on nesting. The library would build all of a deeply nested text before it gave up. */
function* tokensOf(text: string, lines: LineCounter): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine)
  lines.addNewLine(0)
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme)
    if (parser.stack.length > MAX_JSON_DEPTH) throw faultAt(lines, parser.offset, TOO_DEEP)
  }
  yield* parser.end()
}

/** The syntax tree, for code that edits a file in place. */
export function yamlDocument(text: string): { document: Document.Parsed | undefined; lines: LineCounter } {
  const lines = new LineCounter()
  // The library's check for repeated keys takes time in the square of their number.
  const composer = new Composer({ merge: true, uniqueKeys: false })
  const [document, second] = composer.compose(tokensOf(text, lines), true, text.length)
  const error = document?.errors[0]
  if (error) throw faultAt(lines, error.pos[0], `${error.message}.`)
  if (second) throw faultAt(lines, second.range[0], 'A second YAML document begins here. Give each a file of its own.')
  return { document, lines }
}

export const startOf = (node: unknown): number => (isNode(node) && node.range?.[0]) || 0

/** A value, with how many values it holds and how deep it goes once its aliases are expanded. */
interface Measured {
  value: Json
  size: number
  depth: number
}

export class Yaml {
  readonly root: Json
  private readonly lineCounter: LineCounter
  private readonly lines = new WeakMap<Container, Map<Key | undefined, number>>()
  private readonly anchors = new Map<string, Measured>()
  private aliasedValues = 0

  /** Throws a SyntaxFault. */
  constructor(
    text: string,
    private readonly options: YamlOptions,
  ) {
    const { document, lines } = yamlDocument(text.replace(/\r(?!\n)/g, '\n'))
    this.lineCounter = lines
    this.root = this.read(document?.contents, 0).value
  }

  /** The line of a member or an item, or with no key, of the container itself. */
  lineOf(container: Container, key?: Key): number {
    const known = this.lines.get(container)
    return known?.get(key) ?? known?.get(undefined) ?? 1
  }

  private lineOfNode(node: unknown): number {
    return this.lineCounter.linePos(startOf(node)).line
  }

  private refuse(node: unknown, reason: string): never {
    throw faultAt(this.lineCounter, startOf(node), reason)
  }

  private read(node: unknown, level: number): Measured {
    if (isAlias(node)) {
      const anchored = this.anchors.get(node.source)
      if (!anchored) this.refuse(node, unknownWord('anchor', node.source, [...this.anchors.keys()]))
      this.aliasedValues += anchored.size
      if (this.aliasedValues > MOST_ALIASED_VALUES)
        this.refuse(node, `The aliases stand for more than the limit of ${formatNumber(MOST_ALIASED_VALUES)} values.`)
      if (level + anchored.depth > MAX_JSON_DEPTH) this.refuse(node, TOO_DEEP)
      return anchored
    }
    const measured: Measured = { value: null, size: 1, depth: 0 }
    const readChild = (child: unknown): Json => {
      const { value, size, depth } = this.read(child, level + 1)
      measured.size += size
      measured.depth = Math.max(measured.depth, depth + 1)
      return value
    }
    const lines = new Map<Key | undefined, number>()
    if (isScalar(node)) {
      measured.value = this.options.scalarOf(node, (reason) => this.refuse(node, reason))
      measured.size += (node.source?.length ?? 0) / CHARACTERS_PER_VALUE
    } else if (isSeq(node)) {
      measured.value = node.items.map(readChild)
      node.items.forEach((item, at) => lines.set(at, this.lineOfNode(item)))
    } else if (isMap(node)) {
      measured.value = this.objectOf(node.items, readChild, lines)
      for (const key of measured.value.keys()) measured.size += key.length / CHARACTERS_PER_VALUE
    }
    if (isSeq(node) || isMap(node))
      this.lines.set(measured.value as Container, lines.set(undefined, this.lineOfNode(node)))
    if (isNode(node) && node.anchor) this.anchors.set(node.anchor, measured)
    return measured
  }

  private objectOf(pairs: Pair[], readChild: (node: unknown) => Json, lines: Map<Key | undefined, number>): JsonObject {
    const object: JsonObject = new Map()
    for (const pair of pairs) {
      const key = this.keyOf(pair)
      const value = readChild(pair.value)
      const isMergeKey = isScalar(pair.key) && typeof pair.key.value === 'symbol'
      if (isMergeKey) {
        for (const merged of [value].flat()) {
          if (!isJsonObject(merged)) this.refuse(pair.key, '<< should be given an alias of names with values.')
          for (const [name, item] of merged) if (!object.has(name)) object.set(name, item)
        }
        continue
      }
      if (lines.has(key) && this.options.isStrict)
        this.refuse(pair.key, `"${oneLine(key, 80)}" is given twice. It is on line ${lines.get(key)} too.`)
      if (lines.has(key)) this.options.onRepeatedKey?.(key, this.lineOfNode(pair.key))
      lines.set(key, this.lineOfNode(pair.key))
      object.set(key, value)
    }
    return object
  }

  private keyOf({ key, value }: Pair): string {
    const text = isScalar(key) ? (key.source ?? '') : undefined
    if (!this.options.isStrict) {
      // A key may be an alias, or have an anchor that a later alias uses.
      const read = this.read(key, 0).value
      return text ?? (typeof read === 'string' ? read : String(key))
    }
    // In flow style, YAML reads an unquoted `${name}` as the key `$` and the map `{name}`.
    const isVariable = isScalar(key) && key.type === 'PLAIN' && text?.endsWith('$') && isMap(value)
    if (text === undefined || isVariable)
      this.refuse(key, 'A key should be a word. Inside { } or [ ], put a ${variable} in quotes.')
    const advice = 'Put a space after a colon, and quotes around a text that has a comma.'
    if (value === null) this.refuse(key, `"${oneLine(text, 80)}" has no value. ${advice}`)
    return text
  }
}
