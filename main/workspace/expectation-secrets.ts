/** Keeps secrets out of what a click on an answer's value writes into a scenario. */
import { type Address, printPath } from '@shared/diff/path'
import { UserError } from '@shared/errors'
import { asObject, asString, isJsonObject, type Json, type JsonObject, printJson } from '@shared/json/value'
import { escapeRegExp } from '@shared/regexp'
import { literal } from '@shared/scenario'
import { MASK } from '@shared/secrets'
import { knownSecrets } from '../config/known-secrets'
import { replaceSecrets } from '../redact/for-file'
import { redactorForReplay } from '../redact/for-replay'
import { objectOf } from '../run/scenario-text'
import { redactorForTyped } from './file-secrets'

const REMARK =
  'A secret was kept out of the file. Any value without spaces passes in its place, and the rest must be the same.'
/** While a value is taken apart, these stand for a word of a secret, for a secret of many lines, and for a number. */
const WORD = '\uf8f2'
const LINES = '\uf8f3'
const NUMBER = '\uf8f4'
const STAND_IN = /[\uf8f2-\uf8f4]/
const VARIABLE = /(\$\$\{|\$\{[^{}]*\})/

function standIn(secret: string, _key: string, isNumber: boolean): string | undefined {
  if (/(?<!\$)\$\{/.test(secret)) return undefined
  if (isNumber) return NUMBER
  return secret.includes('\n') ? LINES : secret.replace(/\S+/g, WORD)
}

/** Escapes a scenario's text for a pattern or a template, and leaves its variables. */
function escaped(text: string, escape: (plain: string) => string): string {
  const pieces = text.split(VARIABLE).map((piece, at) => {
    if (at % 2 === 0) return escape(piece)
    return piece === '$${' ? literal(escape('${')) : piece
  })
  return pieces.join('')
}

const patternOf = (text: string): string =>
  escaped(text, (plain) =>
    plain
      .split(new RegExp(`(${STAND_IN.source})`))
      .map(escapePiece)
      .join(''),
  )

function escapePiece(piece: string): string {
  if (piece === WORD) return '\\S+'
  return piece === LINES ? '[^]+' : escapeRegExp(piece).replaceAll('\\x2d', '-')
}

/** The value with a mask for each secret. `rules` gets what lets another secret pass there. */
function masked(value: Json, path: string, address: Address, rules: Json[]): Json {
  if (Array.isArray(value)) return value.map((item, at) => masked(item, path, [...address, at], rules))
  if (isJsonObject(value))
    return new Map(Array.from(value, ([key, item]) => [key, masked(item, path, [...address, key], rules)]))
  if (typeof value !== 'string' || !STAND_IN.test(value)) return value
  const place = path + printPath(address).slice(1)
  if (value === NUMBER) {
    rules.push(objectOf({ path: place, rule: 'type' }))
    return { number: '0' }
  }
  const template = escaped(value, (plain) => plain.replaceAll('{', '{{'))
    .replaceAll(WORD, '{nonspace}')
    .replaceAll(LINES, '{lines}')
  rules.push(objectOf({ path: place, rule: 'template', template }))
  return value.replace(new RegExp(STAND_IN, 'g'), MASK)
}

/** `session` is the run that the answer came from, which shows what in it is a secret. */
export async function expectationWithoutSecrets(
  entry: JsonObject,
  session: string | undefined,
): Promise<{ entry: JsonObject; remark?: string }> {
  const path = asString(entry.get('path'))
  const matcher = ['equals', 'includes', 'min'].find((name) => entry.has(name))
  if (path === undefined) return { entry }
  const redactor = await (session
    ? redactorForReplay({ baseline: session, secrets: await knownSecrets() })
    : redactorForTyped())
  // Alone, a value has lost the name that may make it a secret.
  const name = /(\w+)(?:'\])?(?:\[\d+\])*$/.exec(path)?.[1] ?? ''
  const given = matcher === undefined ? null : (entry.get(matcher) ?? null)
  const operand = asObject(replaceSecrets(new Map([[name, given]]), redactor, standIn)).get(name) ?? null
  const rules: Json[] = []
  const equals = masked(operand, path, [], rules)
  if (redactor.found.set.find(path, { withShort: false }).length > 0 || STAND_IN.test(printJson(equals)))
    throw new UserError('A key here is a secret, which is not written into a scenario. Expect a value without it.')
  if (rules.length === 0) return { entry }
  if (operand === NUMBER) return { entry: objectOf({ path, type: 'number' }), remark: REMARK }
  if (typeof operand !== 'string') return { entry: objectOf({ path, equals, except: rules }), remark: REMARK }
  const matches = matcher === 'equals' ? `^${patternOf(operand)}$` : patternOf(operand)
  return { entry: objectOf({ path, matches }), remark: REMARK }
}
