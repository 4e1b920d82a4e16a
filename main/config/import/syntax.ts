/** Reads JSON with comments, TOML and YAML into the same exact values, and says where and why a file is broken. */
import { parse as parseToml, TomlError } from 'smol-toml'
import { Composer, type CST, type Document, Lexer, LineCounter, Parser, visit } from 'yaml'
import { messageOf, UserError } from '@shared/errors'
import type { ImportFault } from '@shared/import'
import { isJsonNumber, type Json, JsonSyntaxError, parseJson, tryParseJson } from '@shared/json/value'
import { MAX_JSON_DEPTH } from '@shared/limits'

export type Syntax = 'json' | 'toml' | 'yaml'

export class SyntaxFault extends UserError {
  constructor(
    message: string,
    readonly line: number,
    readonly column: number,
  ) {
    super(message)
  }
}

export function parseConfig(text: string, syntax: Syntax, warn: (message: string) => void): Json {
  if (syntax === 'toml') return readToml(text)
  return syntax === 'yaml' ? readYaml(text) : readJson(text, warn)
}

/** Values to send rather than settings: a number in YAML stays a number, as it was spelt. */
export const parseData = (text: string, syntax: 'json' | 'yaml'): Json =>
  syntax === 'yaml' ? readYaml(text, true) : readJson(text, () => {})

class SpeltNumber {
  constructor(readonly number: string) {}
}

function readJson(text: string, warn: (message: string) => void): Json {
  const onRepeatedKey = (key: string, line: number): void =>
    warn(`"${key}" is given again on line ${line}. Hosts read only the last one, and so did Wirescope.`)
  try {
    return parseJson(text, { lenient: true, onRepeatedKey })
  } catch (error) {
    if (!(error instanceof JsonSyntaxError)) throw error
    const lines = linesOf(text)
    const rest = lines[error.line - 1]?.slice(error.column - 1, error.column + 2000) ?? ''
    const isAtEnd = rest.trim() === '' && lines.slice(error.line).every((line) => line.trim() === '')
    const badEscape = /^"(?:[^"\\]|\\["\\/bfnrt]|\\u[\da-f]{4})*(?=\\)/i.exec(rest)?.[0].length ?? 0
    const column = error.column + (isBadEscape(error) ? badEscape : 0)
    throw new SyntaxFault(likelyCause(error, rest, isAtEnd), error.line, column)
  }
}

const isBadEscape = ({ kind }: JsonSyntaxError): boolean =>
  kind === 'InvalidEscapeCharacter' || kind === 'InvalidUnicode'

function likelyCause(error: JsonSyntaxError, rest: string, isAtEnd: boolean): string {
  const { kind, reason } = error
  if (kind === undefined) return `This is ${reason}.`
  if (isBadEscape(error) || (kind === 'UnexpectedEndOfString' && /\\"[\s,\]}]*$/.test(rest))) {
    return 'A backslash is not escaped. In a Windows path, double each one (C:\\\\Users) or use forward slashes.'
  }
  if (isAtEnd) return 'The file ends too soon. A closing brace or bracket is missing.'
  if (/^[“”‘’']/.test(rest)) return `JSON needs straight double quotes ("), not ${rest[0]}.`
  if (/^(?:\.\.\.|…)/.test(rest)) return 'The dots from an example are still here. Take them out.'
  if (/^[\u00a0\u2000-\u200b\u3000]/.test(rest)) return 'This is a special space, as web pages have. Type it again.'
  if (/^[，：]/.test(rest)) return `This ${rest[0]} is a full-width character. Type the ASCII one.`
  const causes: Record<string, string | undefined> = {
    CommaExpected: /^[\]}]/.test(rest) ? `This ${rest[0]} closes the wrong thing.` : 'A comma is missing before this.',
    ColonExpected: 'A colon is missing after the name.',
    UnexpectedEndOfString: 'A closing quote is missing.',
    InvalidCharacter: 'A string holds a real tab or control character. Write it as an escape, such as \\t.',
    InvalidSymbol: 'This is not JSON. Names and text need double quotes; true, false and null are lower case.',
    EndOfFileExpected: 'The config has ended before this. There may be one closing brace too many above.',
  }
  return causes[kind] ?? `${reason.charAt(0).toUpperCase()}${reason.slice(1)}.`
}

function exact(value: unknown): Json {
  if (typeof value === 'number' || typeof value === 'bigint') return { number: String(value) }
  if (typeof value === 'string' || typeof value === 'boolean') return value
  if (value instanceof SpeltNumber) return { number: value.number }
  if (Array.isArray(value)) return value.map(exact)
  if (value instanceof Date) return value.toISOString()
  if (typeof value !== 'object' || value === null) return null
  const entries: Array<[unknown, unknown]> = value instanceof Map ? [...value] : Object.entries(value)
  return new Map(entries.map(([key, item]) => [String(key), exact(item)]))
}

function readToml(text: string): Json {
  try {
    return exact(parseToml(text, { integersAsBigInt: 'asNeeded' }))
  } catch (error) {
    if (!(error instanceof TomlError)) throw error
    const advice = /escape|unicode/.test(error.message) ? ' Put a Windows path in single quotes.' : ''
    throw new SyntaxFault(`${error.message.split('\n')[0]}.${advice}`, error.line, error.column)
  }
}

function yamlFault(lines: LineCounter, offset: number, message: string): SyntaxFault {
  const { line, col } = lines.linePos(offset)
  return new SyntaxFault(`${message}.`, line, col)
}

/** The library would build all of a deeply nested text before it gave up. */
function* shallowYaml(text: string, lines: LineCounter): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine)
  lines.addNewLine(0)
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme)
    if (parser.stack.length > MAX_JSON_DEPTH)
      throw yamlFault(lines, parser.offset, `This is nested deeper than the limit of ${MAX_JSON_DEPTH}`)
  }
  yield* parser.end()
}

export function yamlDocument(text: string): { document: Document.Parsed | undefined; lines: LineCounter } {
  const lines = new LineCounter()
  // The check for repeated keys takes time in the square of their number.
  const composer = new Composer({ merge: true, uniqueKeys: false })
  const [document, second] = composer.compose(shallowYaml(text, lines), true, text.length)
  const [error] = document?.errors ?? []
  if (error) throw yamlFault(lines, error.pos[0], error.message)
  if (second) throw yamlFault(lines, second.range[0], 'A second YAML document begins here. Give each a file of its own')
  return { document, lines }
}

function readYaml(text: string, keepsNumbers = false): Json {
  const { document } = yamlDocument(text)
  if (!document) return null
  // An argument or a variable written 007 or 1.10 means those characters.
  visit(document, {
    Scalar: (key, node) => {
      const { value, source = '' } = node
      if (typeof value !== 'number') return
      node.value =
        keepsNumbers && key !== 'key' && isJsonNumber(tryParseJson(source)) ? new SpeltNumber(source) : source
    },
  })
  try {
    return exact(document.toJS({ mapAsMap: true }))
  } catch (cause) {
    throw new UserError(`The YAML cannot be read: ${messageOf(cause)}.`)
  }
}

const linesOf = (text: string): string[] => text.split(/\r\n|\r|\n/)

const EXCERPT_WIDTH = 400

export function faultIn(text: string, { message, line, column }: SyntaxFault): ImportFault {
  const first = Math.max(1, line - 2)
  const excerpt = linesOf(text)
    .slice(first - 1, line + 2)
    .map((shown, at) => ({ line: first + at, text: shown.slice(0, EXCERPT_WIDTH) }))
  return { message, line, column, excerpt: column < EXCERPT_WIDTH ? excerpt : undefined }
}
