import { UserError } from '@shared/errors'
import { type JsonText, member, numberAt, objectText, quote, stringAt } from '@shared/json/text'
import { parseJson } from '@shared/json/value'
import { LIST_NAMES, listNameOf, LISTS } from '@shared/lists'
import { capabilitiesFor, ScriptedAnswers } from '../client/answers'
import { callToEnd, type WholeCallOptions } from '../client/call'
import { listAll } from '../client/lists'
import { describeOutcome, outcomeOf } from '../client/peer'
import { connectionTo } from '../config/connect'
import { mergePages } from '../protocol/results'
import { argumentsText, callOf } from './call'
import { checkOptions } from './options'
import { prepareTarget } from './target'
import type { Call, CallOptions, ConnectedServer, ConnectOptions, Target } from './types'

function nameText(name: unknown): JsonText {
  if (typeof name === 'string') return quote(name)
  throw new UserError("The name comes first, as a text, and then the arguments: call('add', { a: 1 }).")
}

/** Starts or dials a server. Rejects, with the cause in words, if that fails. */
export async function connect(target: Target, given: ConnectOptions = {}): Promise<ConnectedServer> {
  checkOptions(given, ['answers'])
  const { server, ask, begin } = await prepareTarget(target)
  const answers = given.answers && new ScriptedAnswers(parseJson(argumentsText(given.answers)), '.')
  /** By tool. They are listed before the first call, as a host does, so that the checks know them too. */
  let outputSchemas: Promise<Map<string | undefined, JsonText | undefined>> | undefined
  const connection = connectionTo(server, begin(), {
    ask,
    capabilities: answers && capabilitiesFor(answers.kinds),
    onRequest: async (method, params) => answers?.next(method, params),
    onNotification: (method) => void (method === 'notifications/tools/list_changed' && (outputSchemas = undefined)),
  })
  const { name, version, revision, instructions, capabilities } = await connection.open()
  const hasTools = member(capabilities, 'tools') !== undefined

  async function send(method: string, params: JsonText | undefined, chosen: CallOptions = {}): Promise<Call> {
    checkOptions(chosen, ['signal', 'timeoutSeconds', 'onProgress'])
    const { signal, timeoutSeconds, onProgress } = chosen
    const thrown: unknown[] = []
    const options: WholeCallOptions = {
      signal,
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
    if (method === 'tools/call' && hasTools) await knownOutputSchemas(options)
    const startedAt = performance.now()
    const list = params === undefined ? listNameOf(method) : undefined
    const listing = list && (await listAll(connection, list, options))
    const ended = listing ? listing.outcome : await callToEnd(connection, method, params, options)
    const ms = ended.status === 'failed' || listing ? performance.now() - startedAt : ended.tookMs
    if (thrown.length > 0) throw thrown[0]
    const result =
      list && listing ? mergePages(listing.pages, LISTS[list].key) : 'json' in ended ? ended.json : undefined
    const reply =
      ended.status === 'error' ? { error: ended.json } : ended.status === 'result' && result ? { result } : undefined
    const problem =
      ended.status === 'result'
        ? listing?.problem
        : [describeOutcome(ended), connection.loss?.stderr].filter(Boolean).join('\n')
    const call = callOf(
      method,
      params,
      ended.status === 'result' && problem ? 'error' : outcomeOf(ended),
      reply,
      ms,
      problem,
    )
    const hasStructure =
      method === 'tools/call' && ended.status === 'result' && member(ended.json, 'structuredContent') !== undefined
    const schema = hasStructure ? (await knownOutputSchemas(options)).get(call.name) : undefined
    return {
      ...call,
      outputSchema: (schema && JSON.parse(schema)) ?? undefined,
      session: connection.session.path,
      requestId: ended.exchange?.call.first.id,
    }
  }

  function knownOutputSchemas({ signal, timeoutMs }: WholeCallOptions): NonNullable<typeof outputSchemas> {
    const aside = 'To know the outputSchema of a result.'
    return (outputSchemas ??= listAll(connection, 'tools', { aside, signal, timeoutMs }).then(({ items, outcome }) => {
      // One call's own limits do not bind the next.
      if (outcome.status === 'failed' && (signal?.aborted || timeoutMs)) outputSchemas = undefined
      return new Map(items.map((tool) => [stringAt(tool, 'name'), member(tool, 'outputSchema')]))
    }))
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
      send(method, params === undefined ? undefined : argumentsText(params), options),
    close,
    [Symbol.asyncDispose]: close,
  }
}
