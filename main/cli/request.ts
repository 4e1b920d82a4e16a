/** `call`, `read` and `prompt`: one request, and its result as the server wrote it. */
import { UserError } from '@shared/errors'
import { oneLine } from '@shared/format'
import { compactJson, prettyJson } from '@shared/json/format'
import { isObjectText, type JsonText, member, objectText, quote, stringAt } from '@shared/json/text'
import { callToEnd } from '../client/call'
import type { Connection } from '../client/connection'
import { describeOutcome, type RequestResult } from '../client/peer'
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

export async function jsonObjectIn(given: string, what: string, advice = ''): Promise<JsonText> {
  const [text, { syntaxProblem }] = await Promise.all([textArgument(given), import('@shared/form/draft')])
  const problem = syntaxProblem(text) ?? (isObjectText(text) ? undefined : 'It must be a JSON object.')
  if (problem) throw new UserError(`${what}: ${problem}${advice}`)
  return compactJson(text)
}

export const argumentsOf = async ({ args }: Options): Promise<JsonText> =>
  args === undefined ? '{}' : jsonObjectIn(args, '--args', ` For example: --args '{"city":"Oslo"}'`)

function showProgress(params: JsonText): void {
  const total = member(params, 'total')
  say(
    oneLine(
      `[progress] ${member(params, 'progress')}${total ? ` of ${total}` : ''} ${stringAt(params, 'message') ?? ''}`.trim(),
    ),
  )
}

export function callShowingProgress(
  connection: Connection,
  method: string,
  params: JsonText | undefined,
  signal: AbortSignal,
): Promise<RequestResult> {
  const onTask = (task: JsonText): void =>
    say(oneLine(`[task] ${stringAt(task, 'status')} ${stringAt(task, 'statusMessage') ?? ''}`))
  return callToEnd(connection, method, params, { signal, onProgress: showProgress, onTask })
}

/** How servers say that a tool is not for this client. Many do not list it then. */
const MAY_NEED_ANSWERS = /tool.{0,80}not found|unknown tool|sampling|elicit|capabilit/i
const ANSWERS_ADVICE =
  'If the tool needs sampling, elicitation or roots, give --answers FILE, or run this on a terminal to be asked.'

async function request(
  options: Options,
  method: string,
  fields: Record<string, JsonText | undefined>,
): Promise<ExitCode> {
  const terminal = process.stdin.isTTY && options.args !== '-' ? new (await import('./terminal')).Terminal() : undefined
  const work = async (connection: Connection, signal: AbortSignal): Promise<ExitCode> => {
    const params = objectText({ ...fields, task: options.task && !connection.isModern ? '{}' : undefined })
    const outcome = await callShowingProgress(connection, method, params, signal)
    if (outcome.status === 'result') {
      await print(`${prettyJson(outcome.json)}\n`)
      if (!outcome.isError) return EXIT.fine
      say('The tool reported an error (isError).')
    } else {
      const data = outcome.status === 'error' ? member(outcome.json, 'data') : undefined
      say([describeOutcome(outcome), data && prettyJson(data)].filter(Boolean).join('\n'))
    }
    const mayNeedAnswers =
      outcome.status === 'failed'
        ? outcome.exchange?.sequel === 'round'
        : MAY_NEED_ANSWERS.test(outcome.json.slice(0, 2000))
    if (mayNeedAnswers && method === 'tools/call' && !options.answers)
      if (!terminal?.isInteractive) say(ANSWERS_ADVICE)
      else if (!options.root) say('If the tool needs roots, give --root FOLDER.')
    return EXIT.failed
  }
  return withConnection(options, work, { terminal })
}

export async function call(tool: string, options: Options): Promise<ExitCode> {
  return request(options, 'tools/call', { name: quote(tool), arguments: await argumentsOf(options) })
}

export const read = (uri: string, options: Options): Promise<ExitCode> =>
  request(options, 'resources/read', { uri: quote(uri) })

export async function prompt(name: string, options: Options): Promise<ExitCode> {
  return request(options, 'prompts/get', { name: quote(name), arguments: await argumentsOf(options) })
}
