/** What a server offers during a run, and which of it the run has used. */
import { type JsonText, member, members, stringAt } from '@shared/json/text'
import { asObject, type Json } from '@shared/json/value'
import { type ListName, LISTS } from '@shared/lists'
import type { Coverage, CoveredItem } from '@shared/scenario'
import { gapIn, type Listing } from '../client/lists'

/** A template's expressions match anything, and one that is not simple may span slashes. */
function fitsTemplate(template: string, uri: string): boolean {
  const [first = '', ...rest] = template.split(/\{[^{}]*\}/)
  let end = first.length
  for (const part of rest) {
    const start = uri.indexOf(part, end)
    if (start === -1) return false
    end = start + part.length
  }
  return uri.startsWith(first) && uri.endsWith(rest.at(-1) ?? uri)
}

export class CoverageTally {
  /** Why each reading failed, also one that a later reading made good. A list that is not served at all is left out. */
  readonly failures = new Set<string>()
  private readonly unlisted = new Set<ListName>()
  private readonly items = new Map<string, CoveredItem>()

  takeListing(list: ListName, listing: Listing): void {
    if (gapIn(listing) === undefined) this.unlisted.delete(list)
    else this.unlisted.add(list)
    if (listing.problem && !listing.isRefused) this.failures.add(`The ${list} could not be listed. ${listing.problem}`)
    for (const json of listing.items) this.add(list, json)
  }

  use(list: 'tools' | 'prompts' | 'resources', name: string, args: Json | undefined): void {
    const item = this.items.get(`${list} ${name}`) ?? (list === 'resources' ? this.templateOf(name) : undefined)
    if (!item) return
    item.isUsed = true
    for (const argument of item.arguments) argument.isUsed ||= asObject(args).has(argument.name)
  }

  get coverage(): Coverage {
    return { items: [...this.items.values()], unlisted: [...this.unlisted] }
  }

  private templateOf(uri: string): CoveredItem | undefined {
    return [...this.items.values()].find(({ kind, name }) => kind === 'template' && fitsTemplate(name, uri))
  }

  private add(list: ListName, json: JsonText): void {
    const name = stringAt(json, LISTS[list].id)
    if (name === undefined) return
    const key = `${list} ${name}`
    const earlier = this.items.get(key)
    const properties = list === 'tools' ? members(member(json, 'inputSchema', 'properties')) : []
    const used = new Set(earlier?.arguments.filter(({ isUsed }) => isUsed).map((argument) => argument.name))
    this.items.set(key, {
      kind: LISTS[list].noun,
      name,
      isUsed: earlier?.isUsed ?? false,
      arguments: properties.map(([argument]) => ({ name: argument, isUsed: used.has(argument) })),
    })
  }
}
