/** Reads JSON with comments, TOML and YAML into the same exact values, and says where and why a file is broken. */
import { parse as parseToml, TomlError } from 'smol-toml'
import { SyntaxFault } from '@shared/errors'
import { givenAgain, type ImportFault } from '@shared/import'
import { type Json, JsonSyntaxError, parseJson } from '@shared/json/value'
import { numbersAsSpelt, numbersAsText, Yaml } from '../../util/yaml'

export type Syntax = 'json' | 'toml' | 'yaml'

export function parseConfig(text: string, syntax: Syntax, warn: (message: string) => void): Json {
  if (syntax === 'toml') return readToml(text)
  const hosts =
    syntax === 'json' ? 'Hosts read only the last one, and so did Wirescope.' : 'Only the last one was read.'
  const onRepeatedKey = (key: string, line: number): void => warn(`${givenAgain(key)} on line ${line}. ${hosts}`)
  if (syntax === 'json') return readJson(text, onRepeatedKey)
  return new Yaml(text, { scalarOf: numbersAsText, onRepeatedKey }).root
}

/** Reads values to send rather than settings, so a number in YAML stays a number. */
export const parseData = (text: string, syntax: 'json' | 'yaml'): Json =>
  syntax === 'yaml' ? new Yaml(text, { scalarOf: numbersAsSpelt }).root : readJson(text)

function readJson(text: string, onRepeatedKey?: (key: string, line: number) => void): Json {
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

function jsonOfToml(value: unknown): Json {
  if (typeof value === 'number' || typeof value === 'bigint') return { number: String(value) }
  if (typeof value === 'string' || typeof value === 'boolean') return value
  if (Array.isArray(value)) return value.map(jsonOfToml)
  if (value instanceof Date) return value.toISOString()
  if (typeof value !== 'object' || value === null) return null
  return new Map(Object.entries(value).map(([key, item]) => [key, jsonOfToml(item)]))
}

function readToml(text: string): Json {
  try {
    return jsonOfToml(parseToml(text, { integersAsBigInt: 'asNeeded' }))
  } catch (error) {
    if (!(error instanceof TomlError)) throw error
    const advice = /escape|unicode/.test(error.message) ? ' Put a Windows path in single quotes.' : ''
    throw new SyntaxFault(`${error.message.split('\n')[0]}.${advice}`, error.line, error.column)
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
