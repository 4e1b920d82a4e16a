import { UserError } from '@shared/errors'
import { type JsonText, numberAt, objectText, quote, stringAt } from '@shared/json/text'
import { LIST_NAMES, listNameOf, LISTS } from '@shared/lists'
import { callToEnd, type WholeCallOptions } from '../client/call'
import { listAll } from '../client/lists'
import { describeOutcome, outcomeOf } from '../client/peer'
import { connectionTo } from '../config/connect'
import { mergePages } from '../protocol/results'
import { argumentsText, callOf } from './call'
import { prepareTarget } from './target'
import type { Call, CallOptions, ConnectedServer, Target } from './types'

/** Starts or dials a server. Rejects, with the cause in words, if that fails. */
export async function connect(target: Target): Promise<ConnectedServer> {
  const { server, ask, begin } = await prepareTarget(target)
  const connection = connectionTo(server, begin(), { ask })
  const { name, version, revision, instructions, capabilities } = await connection.open()

  async function send(
    method: string,
    params: JsonText | undefined,
    { signal, timeoutSeconds, onProgress }: CallOptions = {},
  ): Promise<Call> {
    const options: WholeCallOptions = {
      signal,
      timeoutMs: timeoutSeconds && timeoutSeconds * 1000,
      onProgress: (report) =>
        onProgress?.({
          progress: numberAt(report, 'progress') ?? 0,
          total: numberAt(report, 'total'),
          message: stringAt(report, 'message'),
        }),
    }
    const startedAt = performance.now()
    const list = params === undefined ? listNameOf(method) : undefined
    const listing = list && (await listAll(connection, list, options))
    const ended = listing ? listing.outcome : await callToEnd(connection, method, params, options)
    const ms = ended.status === 'failed' || listing ? performance.now() - startedAt : ended.tookMs
    if (ended.status === 'failed')
      return callOf(
        method,
        params,
        outcomeOf(ended),
        undefined,
        ms,
        [ended.message, connection.loss?.stderr].filter(Boolean).join('\n'),
      )
    if (ended.status === 'error')
      return callOf(method, params, outcomeOf(ended), { error: ended.json }, ms, describeOutcome(ended))
    const result = list && listing ? mergePages(listing.pages, LISTS[list].key) : ended.json
    return callOf(method, params, listing?.problem ? 'error' : outcomeOf(ended), { result }, ms, listing?.problem)
  }

  const close = (): Promise<void> => connection.close()
  return {
    info: { name, version, revision, instructions, capabilities: JSON.parse(capabilities) },
    session: connection.session.path,
    call: async (tool, args = {}, options) =>
      send('tools/call', objectText({ name: quote(tool), arguments: argumentsText(args) }), options),
    read: (uri, options) => send('resources/read', objectText({ uri: quote(uri) }), options),
    prompt: async (prompt, args = {}, options) =>
      send('prompts/get', objectText({ name: quote(prompt), arguments: argumentsText(args) }), options),
    list: async (what = 'tools', options) => {
      if (!LIST_NAMES.includes(what))
        throw new UserError(`There is no list "${what}". There are: ${LIST_NAMES.join(', ')}.`)
      return send(LISTS[what].method, undefined, options)
    },
    request: async (method, params, options) =>
      send(method, params === undefined ? undefined : argumentsText(params), options),
    close,
    [Symbol.asyncDispose]: close,
  }
}
