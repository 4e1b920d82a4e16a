/** `call`, `read` and `prompt`: one request, and its result as the server wrote it. */
import { oneLine } from '@shared/format'
import { prettyJson } from '@shared/json/format'
import { type JsonText, member, members, objectText, quote, stringAt, withMembers } from '@shared/json/text'
import { unknownWord } from '@shared/nearest'
import { makeCall, type WholeCallOptions } from '../client/call'
import type { Call } from '../client/call-result'
import type { Connection } from '../client/connection'
import { argumentsOf, pairsIn, promptArguments, toolArguments } from './arguments'
import { withConnection } from './connect'
import { EXIT, type ExitCode, print, say } from './output'
import type { TargetOptions } from './target'

type Options = TargetOptions & { args?: string; task?: boolean }

function showProgress(params: JsonText): void {
  const total = member(params, 'total')
  say(
    oneLine(
      `[progress] ${member(params, 'progress')}${total ? ` of ${total}` : ''} ${stringAt(params, 'message') ?? ''}`.trim(),
    ),
  )
}

function showTask(task: JsonText): void {
  say(oneLine(`[task] ${stringAt(task, 'status')} ${stringAt(task, 'statusMessage') ?? ''}`))
}

export const TYPED_CALL: WholeCallOptions = { listsFirst: true, onProgress: showProgress, onTask: showTask }

/** How servers say that a tool is not for this client. Many do not list it then. */
const MAY_NEED_ANSWERS = /tool.{0,80}not found|unknown tool|sampling|elicit|capabilit/i
const ANSWERS_ADVICE =
  'If the tool needs sampling, elicitation or roots, give --answers FILE, or run this on a terminal to be asked.'

function mayNeedAnswers(call: Call): boolean {
  if (call.status === 'failed') return call.exchange?.sequel === 'round'
  return MAY_NEED_ANSWERS.test(call.json.slice(0, 2000))
}

async function request(
  options: Options,
  method: string,
  paramsFor: (connection: Connection, signal: AbortSignal) => JsonText | Promise<JsonText>,
): Promise<ExitCode> {
  const terminal = process.stdin.isTTY && options.args !== '-' ? new (await import('./terminal')).Terminal() : undefined
  const work = async (connection: Connection, signal: AbortSignal): Promise<ExitCode> => {
    const params = await paramsFor(connection, signal)
    const task = options.task ? '{}' : undefined
    const made = await makeCall(connection, method, params, { ...TYPED_CALL, signal, task })
    if (made.status === 'result') {
      await print(`${prettyJson(made.json)}\n`)
      if (!made.isError) return EXIT.fine
      say('The tool reported an error (isError).')
    } else {
      const data = made.status === 'error' ? member(made.json, 'data') : undefined
      say([made.problem, data && prettyJson(data)].filter(Boolean).join('\n'))
    }
    const listed = connection.lists.items('tools').flatMap((tool) => stringAt(tool, 'name') ?? [])
    if (method === 'tools/call' && !made.tool && listed.length > 0)
      say(unknownWord('tool of the server', stringAt(params, 'name') ?? '', listed))
    if (method === 'tools/call' && !options.answers && mayNeedAnswers(made)) {
      if (!terminal?.isInteractive) say(ANSWERS_ADVICE)
      else if (!options.root) say('If the tool needs roots, give --root FOLDER.')
    }
    return EXIT.failed
  }
  return withConnection(options, work, { terminal })
}

/** A NAME=VALUE word goes over the same name in --args. */
function paramsOf(name: string, args: JsonText, typed: JsonText): JsonText {
  const merged = typed === '{}' ? args : withMembers(args, Object.fromEntries(members(typed)))
  return objectText({ name: quote(name), arguments: merged })
}

export async function call(tool: string, words: string[], options: Options): Promise<ExitCode> {
  const pairs = pairsIn(words)
  const args = await argumentsOf(options)
  return request(options, 'tools/call', async (connection, signal) =>
    paramsOf(tool, args, await toolArguments(connection, tool, pairs, signal)),
  )
}

export function read(uri: string, options: Options): Promise<ExitCode> {
  return request(options, 'resources/read', () => objectText({ uri: quote(uri) }))
}

export async function prompt(name: string, words: string[], options: Options): Promise<ExitCode> {
  const params = paramsOf(name, await argumentsOf(options), promptArguments(pairsIn(words)))
  return request(options, 'prompts/get', () => params)
}
