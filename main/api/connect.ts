import { z } from 'zod'
import { UserError } from '@shared/errors'
import { type JsonText, member, numberAt, objectText, quote, stringAt } from '@shared/json/text'
import { parseJson } from '@shared/json/value'
import { LIST_NAMES, LISTS } from '@shared/lists'
import { MAX_TIMEOUT_SECONDS } from '@shared/server'
import { capabilitiesFor, ScriptedAnswers } from '../client/answers'
import { makeCall, type WholeCallOptions } from '../client/call'
import { connectionTo } from '../config/connect'
import { argumentsText, jsonObject } from '../operations/fields'
import { parseInput } from '../operations/operation'
import { prepareTarget } from '../operations/target'
import { callOf } from './call'
import { LIBRARY } from './perform'
import type { Call, CallOptions, ConnectedServer, ConnectOptions, Target } from './types'

const connectOptions = z.strictObject({ answers: jsonObject.optional() })
const callOptions = z.strictObject({
  signal: z.custom<AbortSignal>().optional(),
  timeoutSeconds: z.number().positive().max(MAX_TIMEOUT_SECONDS).optional(),
  onProgress: z.custom<CallOptions['onProgress']>().optional(),
})

function nameText(name: unknown): JsonText {
  if (typeof name === 'string') return quote(name)
  throw new UserError("The name comes first, as a text, and then the arguments: call('add', { a: 1 }).")
}

/** Starts or dials a server. Rejects, with the cause in words, if that fails. */
export async function connect(target: Target, options: ConnectOptions = {}): Promise<ConnectedServer> {
  const given = await parseInput(connectOptions, options)
  const { server, connecting, begin } = await prepareTarget(target, LIBRARY)
  const answers = given.answers === undefined ? undefined : new ScriptedAnswers(parseJson(given.answers), '.')
  const connection = connectionTo(server, begin(), {
    ...connecting,
    recall: 'if unchanged',
    capabilities: answers && capabilitiesFor(answers.kinds),
    onRequest: async (method, params) => answers?.next(method, params),
  })
  const { name, version, revision, instructions, capabilities } = await connection.open()

  async function send(
    method: string,
    params: JsonText | undefined,
    chosen: CallOptions = {},
    task?: false,
  ): Promise<Call> {
    const { signal, timeoutSeconds, onProgress } = await parseInput(callOptions, chosen)
    const thrown: unknown[] = []
    const whole: WholeCallOptions = {
      signal,
      task,
      listsFirst: true,
      timeoutMs: timeoutSeconds && timeoutSeconds * 1000,
      onProgress: (report) => {
        const progress = {
          progress: numberAt(report, 'progress') ?? 0,
          total: numberAt(report, 'total'),
          message: stringAt(report, 'message'),
        }
        try {
          onProgress?.(progress)
        } catch (error) {
          thrown.push(error)
        }
      },
    }
    const call = await makeCall(connection, method, params, whole)
    if (thrown.length > 0) throw thrown[0]
    const message = call.problem && [call.problem, connection.loss?.stderr].filter(Boolean).join('\n')
    const outputSchema = member(call.tool, 'outputSchema')
    return {
      ...callOf(method, params, call.outcome, call.reply, call.ms, message),
      outputSchema: (outputSchema && JSON.parse(outputSchema)) ?? undefined,
      session: connection.session.path,
      requestId: call.exchange?.call.first.id,
    }
  }

  const close = (): Promise<void> => connection.close()
  return {
    info: { name, version, revision, instructions, capabilities: JSON.parse(capabilities) },
    session: connection.session.path,
    call: async (tool, args = {}, options) =>
      send('tools/call', objectText({ name: nameText(tool), arguments: argumentsText(args) }), options),
    read: async (uri, options) => send('resources/read', objectText({ uri: nameText(uri) }), options),
    prompt: async (prompt, args = {}, options) =>
      send('prompts/get', objectText({ name: nameText(prompt), arguments: argumentsText(args) }), options),
    list: async (what = 'tools', options) => {
      if (!LIST_NAMES.includes(what))
        throw new UserError(`There is no list "${what}". There are: ${LIST_NAMES.join(', ')}.`)
      return send(LISTS[what].method, undefined, options)
    },
    request: async (method, params, options) =>
      send(method, params === undefined ? undefined : argumentsText(params), options, false),
    close,
    [Symbol.asyncDispose]: close,
  }
}
