/** A client's `tools/call`: through the search, the allow-list and the rate limit, to its server. */
import { isVisibleTo } from '@shared/apps'
import { type JsonText, member, quote, stringAt, withMembers } from '@shared/json/text'
import { errorReply, type Reply } from '../protocol/reply'
import { searchResult, textResult } from '../search/search-tools'
import { ToolIndex } from '../search/tool-index'
import type { RateLimit } from '../util/rate-limit'
import type { Catalog, Entry, NamedList } from './catalog'
import type { RoutedCall } from './host'
import type { Route } from './route'
import type { Tasks } from './tasks'

export interface ToolCallSetting {
  routes: Route[]
  catalog: Catalog
  tasks: Tasks
  limit: RateLimit
  isSearch: boolean
  started: Promise<unknown>
}

/** Resolves a name that is in no list yet, or says why its server cannot tell. */
export async function lookUp(
  catalog: Catalog,
  list: NamedList,
  full: string,
): Promise<(Pick<Entry, 'route' | 'name'> & Partial<Entry>) | { down: string } | undefined> {
  const route = catalog.likelyOwner(full)
  if (!route) return undefined
  await route.upstream.started
  await route.upstream.current(list)
  const entry = catalog.entries(list).get(full)
  const { phase, problem = '' } = route.upstream.state
  if (entry) return entry
  if (phase !== 'up') return { down: `${route.server.name} is down. ${problem}`.trim() }
  // A server may take more spellings of a name than a filter knows, so only one with no filter is left to judge.
  const { includeTools, excludeTools } = route.server
  const isFiltered = (includeTools ?? excludeTools ?? route.options.policy.tools) !== undefined
  if (list === 'prompts' || (route.prefix === '' && !isFiltered))
    return { route, name: full.slice(route.prefix.length) }
  const unlisted = route.upstream.lists.problem(list)
  return unlisted === undefined ? undefined : { down: `${route.server.name} has not listed its tools. ${unlisted}` }
}

export class ToolCalls {
  private readonly index = new ToolIndex()
  private indexed: Map<string, Entry> | undefined
  /** By tool, how many of its calls have been asked for input. Their next rounds are no new calls. */
  private readonly awaited = new Map<string, number>()

  constructor(private readonly setting: ToolCallSetting) {}

  async handle(call: RoutedCall): Promise<Reply> {
    const { catalog, isSearch, tasks } = this.setting
    let [full = '', params = '{}'] = [call.name, call.params]
    if (isSearch && full === 'search_tools') return this.search(member(params, 'arguments'))
    const isIndirect = isSearch && full === 'call_tool'
    if (isIndirect) {
      full = stringAt(params, 'arguments', 'name') ?? ''
      params = withMembers(params, { name: quote(full), arguments: member(params, 'arguments', 'arguments') ?? '{}' })
    }
    const found = catalog.entries('tools').get(full) ?? (await lookUp(catalog, 'tools', full))
    // A host that sees only `call_tool` cannot keep its model from the tools that are for an app.
    const isHidden = isIndirect && found && 'json' in found && !isVisibleTo('model', found.json ?? '{}')
    if (!found || isHidden) return errorReply(-32602, `Unknown tool: ${full}`)
    // As results, so that the model is told and can try something else.
    if ('down' in found) return { result: textResult(found.down, true) }
    const refusal = this.overLimit(full, params)
    if (refusal) return { result: textResult(refusal, true) }

    const { route, name, json: tool } = found
    const mayRetry =
      route.options.policy.trustAnnotations === true &&
      ['readOnlyHint', 'idempotentHint'].some((hint) => member(tool, 'annotations', hint) === 'true')
    const renamed = name === full ? params : withMembers(params, { name: quote(name) })
    const forwarded = await route.forward(call, renamed, { tool, mayRetry })
    if ('problem' in forwarded) return { result: textResult(forwarded.problem, true) }
    tasks.overhear(route, tool, forwarded)
    if (forwarded.outcome.exchange?.sequel === 'round') this.awaited.set(full, (this.awaited.get(full) ?? 0) + 1)
    return forwarded.reply
  }

  private overLimit(full: string, params: JsonText): string | undefined {
    const { limit } = this.setting
    const awaited = this.awaited.get(full) ?? 0
    if (awaited > 0 && (member(params, 'requestState') ?? member(params, 'inputResponses')))
      return void this.awaited.set(full, awaited - 1)
    const wait = limit.take(full)
    return wait > 0
      ? `Rate limit: ${full} takes ${limit.callsPerMinute} calls a minute. Try again in ${wait} s.`
      : undefined
  }

  private async search(args: JsonText | undefined): Promise<Reply> {
    const { routes, catalog, started } = this.setting
    await started
    const entries = catalog.entries('tools')
    if (entries !== this.indexed) {
      const all = [...(this.indexed = entries).values()]
      const toolsOf = (own: Route): JsonText[] => all.flatMap(({ route, json }) => (route === own ? json : []))
      this.index.update(routes.map((route) => [route.server.name, toolsOf(route)]))
    }
    const prefixes = new Map(routes.map(({ server, prefix }) => [server.name, prefix]))
    return { result: searchResult(this.index, args, ({ server, name }) => prefixes.get(server) + name) }
  }
}
