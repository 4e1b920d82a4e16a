/** A scenario's YAML file, whose mistakes are reported with their lines. */
import type { Scalar } from 'yaml'
import { SyntaxFault, UserError } from '@shared/errors'
import { asString, isJsonNumber, isJsonObject, type Json, type JsonObject } from '@shared/json/value'
import { unknownWord } from '@shared/nearest'
import { type Container, type Key, numbersAsText, Yaml } from '../../util/yaml'
import { isJsonNumberText } from './cells'

const MAX_YAML_BYTES = 4 * 2 ** 20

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

/** YAML's own spellings of a number, such as `0x10`, `+1` and `.5`, become JSON's. */
function scalarOf(node: Scalar, refuse: (reason: string) => never): Json {
  const { value, source = '' } = node
  if (typeof value !== 'number') return numbersAsText(node)
  if (/^0[xo]/.test(source)) return { number: String(BigInt(source)) }
  const number = source
    .replace(/^\+/, '')
    .replace(/^(-?)\./, '$10.')
    .replace(/\.(?!\d)/, '')
  if (isJsonNumberText(number)) return { number }
  return refuse(`${source} is not a number that JSON can carry. If it is text, put it in quotes.`)
}

/** The parser's own message does not name these causes, which come of copying from a web page. */
function pastingMistakeIn(line: string): string | undefined {
  if (line.startsWith('```')) return 'This line is the fence of a Markdown code block. Take it out.'
  return /[:-]\u00a0|^ *\u00a0/.test(line)
    ? 'This line has a no-break space. Type a plain space in its place.'
    : undefined
}

export class Source {
  readonly root: Json
  private readonly yaml: Yaml

  constructor(
    readonly file: string,
    text: string,
  ) {
    const tooLarge = `It is over the limit of ${MAX_YAML_BYTES / 2 ** 20} MiB for YAML. Put many rows in a CSV file.`
    if (text.length > MAX_YAML_BYTES) throw new ScenarioFault(file, undefined, tooLarge)
    try {
      this.yaml = new Yaml(text, { scalarOf, isStrict: true })
      this.root = this.yaml.root
    } catch (error) {
      if (!(error instanceof SyntaxFault)) throw error
      const line = text.split('\n')[(error.line ?? 0) - 1] ?? ''
      throw new ScenarioFault(file, error.line, pastingMistakeIn(line) ?? error.message)
    }
  }

  lineOf(container: Container, key?: Key): number {
    return this.yaml.lineOf(container, key)
  }

  fail(container: Container, key: Key | undefined, reason: string): never {
    throw new ScenarioFault(this.file, this.lineOf(container, key), reason)
  }

  /** Runs `read`, and adds the line to any UserError that it throws. */
  at<Result>(container: Container, key: Key | undefined, read: () => Result): Result {
    try {
      return read()
    } catch (error) {
      return this.rethrow(container, key, error)
    }
  }

  rethrow(container: Container, key: Key | undefined, error: unknown): never {
    if (error instanceof ScenarioFault || !(error instanceof UserError)) throw error
    return this.fail(container, key, error.message)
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
    if (value === undefined || isJsonObject(value)) return value
    return this.fail(parent, key, `"${key}" should hold names with values, such as { a: 1 }.`)
  }

  /** A number or a word such as true is taken as it is spelt. */
  text(parent: JsonObject, key: string): string | undefined {
    const value = parent.get(key)
    if (value === undefined) return undefined
    if (isJsonNumber(value)) return value.number
    if (typeof value === 'boolean') return String(value)
    return asString(value) || this.fail(parent, key, `"${key}" should be a text.`)
  }

  number(parent: JsonObject, key: string, words: string, fits: (value: number) => boolean): number | undefined {
    const value = parent.get(key)
    if (value === undefined) return undefined
    if (isJsonNumber(value) && fits(Number(value.number))) return Number(value.number)
    return this.fail(parent, key, `"${key}" should be ${words}.`)
  }
}
