/** A client's `tools/call`: through the search, the allow-list and the rate limit, to its server. */
import { isVisibleTo } from '@shared/apps'
import { type JsonText, member, quote, stringAt, withMembers } from '@shared/json/text'
import { errorReply, type Reply } from '../protocol/reply'
import { searchResult, textResult } from '../search/search-tools'
import { ToolIndex } from '../search/tool-index'
import type { Catalog, Entry } from './catalog'
import type { Client, RoutedCall } from './plan'
import type { Route } from './route'
import type { Tasks } from './tasks'

export class ToolCalls {
  private readonly index = new ToolIndex()
  private indexed: Map<string, Entry> | undefined
  /** By tool, how many of its calls have been asked for input. Their next rounds are no new calls. */
  private readonly awaited = new Map<string, number>()

  constructor(
    private readonly client: Client,
    private readonly catalog: Catalog,
    private readonly tasks: Tasks,
    private readonly started: Promise<unknown>,
  ) {}

  async handle(call: RoutedCall): Promise<Reply> {
    const isSearch = this.client.plan.settings.search
    let { name: full = '', params = '{}' } = call
    if (isSearch && full === 'search_tools') return this.search(member(params, 'arguments'))
    const isIndirect = isSearch && full === 'call_tool'
    if (isIndirect) {
      full = stringAt(params, 'arguments', 'name') ?? ''
      params = withMembers(params, { name: quote(full), arguments: member(params, 'arguments', 'arguments') ?? '{}' })
    }
    const found = await this.catalog.find('tools', full)
    // A host that sees only `call_tool` cannot keep its model from the tools that are for an app.
    const isHidden = isIndirect && found && 'json' in found && !isVisibleTo('model', found.json ?? '{}')
    if (!found || isHidden) return errorReply(-32602, `Unknown tool: ${full}`)
    // These refusals are results, so that the model is told and can try something else.
    if ('down' in found) return { result: textResult(found.down, true) }
    const refusal = this.overLimit(full, params)
    if (refusal) return { result: textResult(refusal, true) }

    const { route, name, json: tool } = found
    const mayRetry =
      route.policy.trustAnnotations === true &&
      ['readOnlyHint', 'idempotentHint'].some((hint) => member(tool, 'annotations', hint) === 'true')
    const renamed = name === full ? params : withMembers(params, { name: quote(name) })
    const forwarded = await route.forward(call, renamed, { tool, mayRetry })
    if (forwarded.problem) return { result: textResult(forwarded.problem, true) }
    this.tasks.remember(route, tool, forwarded)
    if (forwarded.outcome.exchange?.sequel === 'round') this.awaited.set(full, (this.awaited.get(full) ?? 0) + 1)
    return forwarded.reply
  }

  private overLimit(full: string, params: JsonText): string | undefined {
    const { limit } = this.client
    const awaited = this.awaited.get(full) ?? 0
    const isNextRound = awaited > 0 && (member(params, 'requestState') ?? member(params, 'inputResponses'))
    if (isNextRound) this.awaited.set(full, awaited - 1)
    const wait = isNextRound ? 0 : limit.take(full)
    if (wait > 0) return `Rate limit: ${full} takes ${limit.callsPerMinute} calls a minute. Try again in ${wait} s.`
    return undefined
  }

  private async search(args: JsonText | undefined): Promise<Reply> {
    await this.started
    const { routes } = this.catalog
    const entries = this.catalog.entries('tools')
    if (entries !== this.indexed) {
      this.indexed = entries
      const all = [...entries.values()]
      const toolsOf = (own: Route): JsonText[] =>
        all.filter(({ route }) => route === own).map(({ json = '{}' }) => json)
      this.index.update(routes.map((route) => [route.server.name, toolsOf(route)]))
    }
    const prefixes = new Map(routes.map(({ server, prefix }) => [server.name, prefix]))
    return { result: searchResult(this.index, args, ({ server, name }) => prefixes.get(server) + name) }
  }
}
