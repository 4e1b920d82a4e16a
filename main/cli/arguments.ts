/** The arguments of a call as people type them: a JSON object, @FILE, - for stdin, or NAME=VALUE words. */
import { splitAt } from '@shared/command-line'
import { UserError } from '@shared/errors'
import { compactJson } from '@shared/json/format'
import { isObjectText, type JsonText, member, objectText, quote } from '@shared/json/text'
import type { Connection } from '../client/connection'

/** The text itself, a file's after `@`, or stdin's for `-`. */
export async function textArgument(given: string): Promise<string> {
  if (given !== '-' && !given.startsWith('@')) return given
  const { readText, readTextFile } = await import('../util/text-file')
  return given === '-' ? readText(process.stdin, 'The input') : readTextFile(given.slice(1))
}

export async function jsonObjectIn(given: string, what: string, advice = ''): Promise<JsonText> {
  const [text, { syntaxProblem }] = await Promise.all([textArgument(given), import('@shared/form/draft')])
  const problem = syntaxProblem(text) ?? (isObjectText(text) ? undefined : 'It must be a JSON object.')
  if (problem) throw new UserError(`${what}: ${problem}${advice}`)
  return compactJson(text)
}

export async function argumentsOf({ args }: { args?: string }): Promise<JsonText> {
  return args === undefined ? '{}' : jsonObjectIn(args, '--args', ` For example: --args '{"city":"Oslo"}'`)
}

export type Pairs = Array<[name: string, value: string]>

export function pairsIn(words: string[]): Pairs {
  const stray = words.find((word) => !/^[^=]+=/.test(word))
  if (stray !== undefined) throw new UserError(`"${stray}" is not NAME=VALUE. Put a value with spaces in quotes.`)
  return words.map((word) => splitAt(word, '='))
}

/** The arguments of a prompt are all text. */
export function promptArguments(pairs: Pairs): JsonText {
  return objectText(Object.fromEntries(pairs.map(([name, value]) => [name, quote(value)])))
}

/** Each value takes the type that the tool's schema gives it. */
export async function toolArguments(
  connection: Connection,
  tool: string,
  pairs: Pairs,
  signal: AbortSignal,
): Promise<JsonText> {
  if (pairs.length === 0) return '{}'
  const { lists } = connection
  if (lists.declared.includes('tools')) await lists.latest('tools', { aside: 'For the types of arguments.', signal })
  const { typedValue } = await import('./typed-value')
  const schema = member(lists.tool(tool), 'inputSchema')
  return objectText(Object.fromEntries(pairs.map(([name, value]) => [name, typedValue(value, schema, [name])])))
}
