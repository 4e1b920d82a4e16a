/** What a server offers during a run, and which of it the run has used. */
import { type JsonText, member, members, stringAt } from '@shared/json/text'
import { asObject, type Json, tryParseJson } from '@shared/json/value'
import { LIST_NAMES, type ListName, LISTS } from '@shared/lists'
import type { Coverage, CoveredItem } from '@shared/scenario'
import type { Connection } from '../client/connection'
import { listAll } from '../client/lists'

const ASIDE = { aside: 'To know the tools’ schemas, and what the scenario leaves unused.' }

export interface Tool {
  json: JsonText
  input: Json
  outputSchema: JsonText | undefined
  mustBeTask: boolean
}

/** A template's expressions match anything, and one that is not simple may span slashes. */
function fitsTemplate(template: string, uri: string): boolean {
  const [first = '', ...rest] = template.split(/\{[^{}]*\}/)
  let at = first.length
  const hasParts = rest.every((part) => (at = uri.indexOf(part, at)) !== -1 && (at += part.length) >= 0)
  return uri.startsWith(first) && hasParts && uri.endsWith(rest.at(-1) ?? uri)
}

export class Catalog {
  readonly tools = new Map<string, Tool>()
  /** By list, why it could not be read whole. */
  readonly problems = new Map<ListName, string>()
  private readonly items = new Map<string, CoveredItem>()
  private readonly stale = new Set<ListName>()

  /** `needsTools` reads them even from a server that does not declare any. */
  async read(connection: Connection, needsTools: boolean): Promise<void> {
    const declared = connection.greeting?.capabilities
    for (const list of LIST_NAMES)
      if (member(declared, LISTS[list].capability) || (list === 'tools' && needsTools)) this.stale.add(list)
    await this.refresh(connection)
  }

  get isStale(): boolean {
    return this.stale.size > 0
  }

  notice(method: string): void {
    for (const list of LIST_NAMES)
      if (method === `notifications/${LISTS[list].capability}/list_changed`) this.stale.add(list)
  }

  async refresh(connection: Connection): Promise<void> {
    for (const list of [...this.stale]) {
      this.stale.delete(list)
      const { items, problem, outcome } = await listAll(connection, list, ASIDE)
      // Many servers with resources have no templates, and refuse to be asked.
      if (problem === undefined || (list === 'templates' && outcome.status === 'error')) this.problems.delete(list)
      else this.problems.set(list, problem)
      for (const json of items) this.add(list, json)
    }
  }

  use(list: 'tools' | 'prompts' | 'resources', name: string, args: Json | undefined): void {
    const item =
      this.items.get(`${list} ${name}`) ??
      (list === 'resources'
        ? [...this.items.values()].find(
            ({ kind, name: template }) => kind === 'template' && fitsTemplate(template, name),
          )
        : undefined)
    if (!item) return
    item.isUsed = true
    for (const argument of item.arguments) argument.isUsed ||= asObject(args).has(argument.name)
  }

  get coverage(): Coverage {
    return { items: [...this.items.values()], unlisted: [...this.problems.keys()] }
  }

  private add(list: ListName, json: JsonText): void {
    const name = stringAt(json, LISTS[list].id)
    if (name === undefined) return
    const key = `${list} ${name}`
    const earlier = this.items.get(key)
    const names =
      list === 'tools' ? members(member(json, 'inputSchema', 'properties')).map(([argument]) => argument) : []
    const used = new Set(earlier?.arguments.flatMap((argument) => (argument.isUsed ? argument.name : [])))
    this.items.set(key, {
      kind: LISTS[list].noun,
      name,
      isUsed: earlier?.isUsed ?? false,
      arguments: names.map((argument) => ({ name: argument, isUsed: used.has(argument) })),
    })
    if (list !== 'tools') return
    const outputSchema = member(json, 'outputSchema')
    this.tools.set(name, {
      json,
      input: tryParseJson(member(json, 'inputSchema') ?? '{}') ?? null,
      outputSchema: outputSchema === 'null' ? undefined : outputSchema,
      mustBeTask: stringAt(json, 'execution', 'taskSupport') === 'required',
    })
  }
}
