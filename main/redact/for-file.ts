/** Values for a file that people commit, or a command that they paste: a variable stands in the place of each secret. */
import { asString, isJsonNumber, isJsonObject, type Json, parseJson, printJson } from '@shared/json/value'
import { childrenOf } from '@shared/diff/path'
import { isSecretName, markedType, REDACTED } from '@shared/secrets'
import { replaceSpans } from '../secrets/secret-set'
import { spansUnder } from './marks'
import type { Redactor } from './redactor'

/** By the name of each environment variable, the secret that it stands for. */
export type Variables = Map<string, string>

/** A variable that holds the secret already, or else a new one that is named after its key. */
export function variableFor(secret: string, key: string, variables: Variables): string {
  for (const [name, value] of variables) if (value === secret) return name
  const words = key
    .replace(/(?<=[a-z])(?=[A-Z])|\W+/g, '_')
    .replace(/^[\d_]+|_+$/g, '')
    .slice(0, 60)
    .toUpperCase()
  // The name keeps the value out of reports, and must not be that of PATH or USER.
  const stem = isSecretName(words) ? words : `${words && `${words}_`}SECRET`
  let name = stem
  for (let count = 2; variables.has(name) || (process.env[name] ?? secret) !== secret; count++)
    name = `${stem}_${count}`
  variables.set(name, secret)
  return name
}

/** What takes a secret's place. `key` is the nearest key above it. Without this, it stays. */
type StandIn = (secret: string, key: string, isNumber: boolean) => string | undefined

/** A copy of a value with each secret replaced. One that was a number becomes a text. */
export function replaceSecrets(value: Json, redactor: Redactor, standIn: StandIn): Json {
  const inText = (text: string, redacted: string, key: string): string => {
    if (text === redacted) return text
    const spans = markedType(redacted) ? [{ start: 0, end: text.length }] : spansUnder(redacted, text)
    // Where the secrets cannot be told from the rest, all of the text is one.
    const parts = (spans ?? [{ start: 0, end: text.length }]).map(({ start, end }) => ({
      start,
      end,
      found: text.slice(start, end),
    }))
    return replaceSpans(
      text,
      parts,
      (secret) => (REDACTED.test(secret) ? undefined : standIn(secret, key, false)) ?? secret,
    )
  }
  const visit = (own: Json, redacted: Json | undefined, key: string): Json => {
    const marked = asString(redacted)
    if (marked !== undefined && typeof own === 'string') return inText(own, marked, key)
    if (marked !== undefined) return standIn(printJson(own), key, isJsonNumber(own)) ?? own
    const others = childrenOf(redacted ?? null)
    if (Array.isArray(own)) return own.map((item, at) => visit(item, others[at]?.[1], key))
    if (!isJsonObject(own)) return own
    return new Map(
      Array.from(own, ([name, item], at) => [
        inText(name, String(others[at]?.[0] ?? name), key),
        visit(item, others[at]?.[1], name),
      ]),
    )
  }
  // In a list, a lone text is JSON too.
  const [redacted] = parseJson(redactor.text(printJson([value]))) as Json[]
  return visit(value, redacted, '')
}

/** A copy of a value with `${env:NAME}` for each secret. The new variables are added to `variables`. */
export const withVariables = (value: Json, redactor: Redactor, variables: Variables): Json =>
  replaceSecrets(value, redactor, (secret, key) => `\${env:${variableFor(secret, key, variables)}}`)
