/** `call`, `read` and `prompt`: one request, and its result as the server wrote it. */
import { UserError } from '@shared/errors'
import { oneLine } from '@shared/format'
import { compactJson, prettyJson } from '@shared/json/format'
import { isObjectText, type JsonText, member, objectText, quote, stringAt } from '@shared/json/text'
import { callToEnd } from '../client/call'
import { describeOutcome } from '../client/peer'
import { withConnection } from './connect'
import { EXIT, type ExitCode, print, say } from './output'
import type { TargetOptions } from './target'

type Options = TargetOptions & { args?: string; task?: boolean }

/** The text itself, a file's after `@`, or stdin's for `-`. */
export async function textArgument(given: string): Promise<string> {
  if (given !== '-' && !given.startsWith('@')) return given
  const { readText, readTextFile } = await import('../util/text-file')
  return given === '-' ? readText(process.stdin, 'The input') : readTextFile(given.slice(1))
}

export async function argumentsOf({ args }: Options): Promise<JsonText> {
  if (args === undefined) return '{}'
  const [text, { syntaxProblem }] = await Promise.all([textArgument(args), import('@shared/form/draft')])
  const problem = syntaxProblem(text) ?? (isObjectText(text) ? undefined : 'It must be a JSON object.')
  if (problem) throw new UserError(`--args: ${problem} For example: --args '{"city":"Oslo"}'`)
  return compactJson(text)
}

function showProgress(params: JsonText): void {
  const total = member(params, 'total')
  say(
    oneLine(
      `[progress] ${member(params, 'progress')}${total ? ` of ${total}` : ''} ${stringAt(params, 'message') ?? ''}`.trim(),
    ),
  )
}

function request(options: Options, method: string, fields: Record<string, JsonText | undefined>): Promise<ExitCode> {
  return withConnection(options, async (connection, signal) => {
    const params = objectText({ ...fields, task: options.task && !connection.isModern ? '{}' : undefined })
    const onTask = (task: JsonText): void =>
      say(oneLine(`[task] ${stringAt(task, 'status')} ${stringAt(task, 'statusMessage') ?? ''}`))
    const outcome = await callToEnd(connection, method, params, { signal, onProgress: showProgress, onTask })
    if (outcome.status !== 'result') {
      const data = outcome.status === 'error' ? member(outcome.json, 'data') : undefined
      say([describeOutcome(outcome), data && prettyJson(data)].filter(Boolean).join('\n'))
      return EXIT.failed
    }
    await print(`${prettyJson(outcome.json)}\n`)
    if (outcome.isError) say('The tool reported an error (isError).')
    return outcome.isError ? EXIT.failed : EXIT.fine
  })
}

export async function call(tool: string, options: Options): Promise<ExitCode> {
  return request(options, 'tools/call', { name: quote(tool), arguments: await argumentsOf(options) })
}

export const read = (uri: string, options: Options): Promise<ExitCode> =>
  request(options, 'resources/read', { uri: quote(uri) })

export async function prompt(name: string, options: Options): Promise<ExitCode> {
  return request(options, 'prompts/get', { name: quote(name), arguments: await argumentsOf(options) })
}
