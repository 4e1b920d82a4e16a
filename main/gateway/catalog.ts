/** The servers' lists as one, and the way from each name in them back to the server that has it. */
import { type JsonText, member, numberAt, objectText, quote, stringAt, withMembers } from '@shared/json/text'
import { type ListName, LISTS } from '@shared/lists'
import { isModern } from '@shared/revisions'
import { toolFor } from '../protocol/translate/replies'
import type { Route } from './route'

type NamedList = 'tools' | 'prompts'

export interface Entry {
  route: Route
  /** The server's own name for it. */
  name: string
  /** Absent for a name that is in no list. */
  json?: JsonText
}

export class Catalog {
  private readonly built = new Map<NamedList, { from: JsonText[][]; entries: Map<string, Entry> }>()

  constructor(
    readonly routes: Route[],
    private readonly revision: string,
  ) {}

  /** By the name that the client uses. It is the same map until a list changes. */
  entries(list: NamedList): Map<string, Entry> {
    const from = this.routes.map(({ upstream }) => upstream.lists.items(list))
    const known = this.built.get(list)
    if (known?.from.every((items, at) => items === from[at])) return known.entries
    const entries = new Map<string, Entry>()
    for (const [at, route] of this.routes.entries())
      for (const json of from[at] ?? []) {
        const name = stringAt(json, 'name')
        if (name === undefined || (list === 'tools' && !route.isAllowed(name))) continue
        const rival = entries.get(route.prefix + name)
        const kept = rival && rival.route.prefix.length >= route.prefix.length ? rival.route : route
        const hidden = kept === route ? rival?.route : route
        const full = route.prefix + name
        if (kept === route) entries.set(full, { route, name, json })
        if (hidden && hidden !== kept)
          hidden.upstream.warn(`Its ${LISTS[list].noun} ${full} is hidden: ${kept.server.name} has one of that name.`)
      }
    this.built.set(list, { from, entries })
    return entries
  }

  /** For a name that is in no list yet, asks the server whose prefix it has, or says why that server cannot tell. */
  async find(list: NamedList, full: string): Promise<Entry | { down: string } | undefined> {
    const known = this.entries(list).get(full)
    if (known) return known
    const longestFirst = this.routes.toSorted((a, b) => b.prefix.length - a.prefix.length)
    const route = longestFirst.find(({ prefix }) => full.startsWith(prefix))
    if (!route) return undefined
    const { upstream, server, prefix } = route
    await upstream.started
    await upstream.current(list)
    const entry = this.entries(list).get(full)
    if (entry) return entry
    if (upstream.state.phase !== 'up') return { down: `${server.name} is down. ${upstream.state.problem ?? ''}`.trim() }
    // A server may take more spellings of a name than a filter knows, so only one with no filter is left to judge.
    const isFiltered = (server.includeTools ?? server.excludeTools ?? route.policy.tools) !== undefined
    if (list === 'prompts' || (prefix === '' && !isFiltered)) return { route, name: full.slice(prefix.length) }
    const unlisted = upstream.lists.problem(list)
    return unlisted === undefined ? undefined : { down: `${server.name} has not listed its tools. ${unlisted}` }
  }

  private items(list: ListName): JsonText[] {
    if (list === 'resources') return this.resources()
    if (list === 'templates') return this.routes.flatMap(({ upstream }) => upstream.lists.items(list))
    return Array.from(this.entries(list), ([full, { route, name, json = '{}' }]) => {
      const fitting = list === 'tools' ? toolFor(json, { from: route.revision, to: this.revision }) : json
      return full === name ? fitting : withMembers(fitting, { name: quote(full) })
    })
  }

  /** An address cannot take a prefix, since results link to it. Of two servers with the same, the first is read. */
  private resources(): JsonText[] {
    const owners = new Map<string | undefined, Route>()
    return this.routes.flatMap((route) =>
      route.upstream.lists.items('resources').filter((json) => {
        const uri = stringAt(json, 'uri')
        const owner = owners.get(uri) ?? route
        owners.set(uri, owner)
        if (owner !== route)
          route.upstream.warn(`Its resource ${uri} is hidden: ${owner.server.name} has one at that address.`)
        return owner === route
      }),
    )
  }

  /** A merged list may be kept for as long as, and shared as widely as, its most careful server allows. */
  result(list: ListName): JsonText {
    const pages = this.routes.flatMap(({ upstream }) => upstream.lists.firstPage(list) ?? [])
    const isWhole = pages.length > 0 && this.routes.every(({ upstream }) => upstream.state.phase === 'up')
    const hints = isModern(this.revision) &&
      isWhole && {
        ttlMs: String(Math.max(0, Math.floor(Math.min(...pages.map((page) => numberAt(page, 'ttlMs') ?? 0))))),
        cacheScope: quote(pages.every((page) => stringAt(page, 'cacheScope') === 'public') ? 'public' : 'private'),
      }
    const isOwn = this.routes.length === 1 && this.routes[0]?.revision === this.revision
    const _meta = isOwn ? member(pages[0], '_meta') : undefined
    return objectText({ [LISTS[list].key]: `[${this.items(list).join(',')}]`, ...hints, _meta })
  }

  /** The servers that may have a resource: one that lists it first, then by how like it their addresses begin. */
  ownersOf(uri: string): Route[] {
    const likeness = (json: JsonText): number => {
      const known = stringAt(json, 'uri') ?? stringAt(json, 'uriTemplate') ?? ''
      if (known === uri) return Number.MAX_SAFE_INTEGER
      let length = 0
      while (length < known.length && known[length] === uri[length]) length++
      return length > uri.indexOf(':') ? length : 0
    }
    const scored = this.routes
      .filter((route) => route.declares('resources'))
      .map((route) => {
        const known = [...route.upstream.lists.items('resources'), ...route.upstream.lists.items('templates')]
        return { route, score: known.reduce((best, json) => Math.max(best, likeness(json)), 0) }
      })
      .sort((a, b) => b.score - a.score)
    // What one server lists is never looked for in another.
    return (scored[0]?.score === Number.MAX_SAFE_INTEGER ? scored.slice(0, 1) : scored).map(({ route }) => route)
  }
}
