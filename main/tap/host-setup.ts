/** What a host has set up on its server, which a restarted server must be told again. */
import { bodyText, type Envelope } from '@shared/envelope'
import { type JsonText, member, members, withMembers } from '@shared/json/text'
import { LIST_NAMES, LISTS } from '@shared/lists'
import { META, withMeta } from '@shared/meta'
import { readPages } from '../client/lists'
import { describeOutcome } from '../client/peer'
import { SessionSettings } from '../client/session-settings'
import { isHandshake } from '../protocol/call'
import { notificationText } from '../protocol/messages'
import { IDENTITY_KEYS } from '../protocol/translate/requests'
import type { ServerRun } from './server-run'

const LISTED = ['tools', 'prompts', 'resources'] as const
const AGAIN = 'The server was restarted, and is told again what the host had set up.'
const COMPARING = 'To tell the host which lists a restart has changed.'

type Listed = (typeof LISTED)[number]

const asksFor = (listen: JsonText | undefined, name: Listed): boolean =>
  member(listen, 'notifications', `${name}ListChanged`) === 'true'

const offered = (greeting: JsonText | undefined): Listed[] =>
  LISTED.filter((name) => member(greeting, 'capabilities', name)?.[0] === '{')

/** A host listens for changes only where its server declares `listChanged`. */
export function withListChanged(greeting: JsonText): JsonText {
  const lacking = offered(greeting).filter((name) => member(greeting, 'capabilities', name, 'listChanged') !== 'true')
  if (lacking.length === 0) return greeting
  const capabilities = member(greeting, 'capabilities') ?? '{}'
  const added = lacking.map((name) => [name, withMembers(member(capabilities, name) ?? '{}', { listChanged: 'true' })])
  return withMembers(greeting, { capabilities: withMembers(capabilities, Object.fromEntries(added)) })
}

/** The params of an acknowledgement that grants the changes of every list that a `subscriptions/listen` asked for. */
export function withListsGranted(acknowledged: JsonText, listen: JsonText | undefined): JsonText {
  const lacking = LISTED.filter((name) => asksFor(listen, name) && !asksFor(acknowledged, name))
  if (lacking.length === 0) return acknowledged
  const added = Object.fromEntries(lacking.map((name) => [`${name}ListChanged`, 'true']))
  return withMembers(acknowledged, { notifications: withMembers(member(acknowledged, 'notifications') ?? '{}', added) })
}

export class HostSetup {
  /** The host's open `subscriptions/listen` requests that have been acknowledged, by id. */
  readonly streams = new Map<JsonText, { frame: JsonText; params: JsonText | undefined }>()
  private initialize: JsonText | undefined
  private isInitialized = false
  /** On 2026-07-28: who the host says that it is, in each request. */
  private identity: Record<string, JsonText> | undefined
  private declared: Listed[] | undefined
  private readonly settings = new SessionSettings()
  /** The lists as the host can know them. One that is missing may have changed. */
  private readonly known = new Map<Listed, string>()

  /** Takes a request of the host's that the server has granted. */
  learn(request: Envelope, answer: Envelope): void {
    const { method = '', links } = request
    const meta = members(links?._meta).filter(([key]) => IDENTITY_KEYS.includes(key))
    if (meta.length > 0) this.identity = Object.fromEntries(meta)
    if (isHandshake(method)) this.declared = offered(bodyText(answer))
    if (method === 'initialize') {
      const protocolVersion = member(bodyText(answer), 'protocolVersion')
      this.initialize = withMembers(bodyText(request) ?? '{}', { protocolVersion })
    } else if (method === 'logging/setLevel' || method === 'resources/subscribe')
      this.settings.learn(method, bodyText(request))
  }

  /** Takes what the host says, whatever the server makes of it. */
  noteFromHost(message: Envelope): void {
    if (message.method === 'notifications/initialized') this.isInitialized = true
    if (message.method === 'resources/unsubscribe') this.settings.learn(message.method, bodyText(message))
  }

  /** The host has been told that this list has changed, or has failed to read it. */
  forgetList(method: string): void {
    for (const name of LISTED)
      if (method.split('/').includes(name) && /list(?:_changed)?$/.test(method)) this.known.delete(name)
  }

  /** Resolves with why the new server cannot stand in for the old one, if it cannot. */
  async repeatOn(run: ServerRun, warn: (message: string) => void): Promise<string | undefined> {
    if (!this.initialize && !this.identity) return undefined
    const greeting = await (this.initialize
      ? run.request('initialize', this.initialize, AGAIN)
      : run.request('server/discover', this.paramsOf(undefined), AGAIN))
    // On 2026-07-28 there is no handshake to refuse, and any answer shows that the server has started.
    if (greeting.status === 'failed' || (greeting.status === 'error' && this.initialize))
      return describeOutcome(greeting)
    for (const name of offered(greeting.json))
      if (this.declared?.includes(name) === false)
        warn(`The server now offers ${name}. The host learns of that only when it connects again.`)
    if (this.isInitialized) run.repeat(notificationText('notifications/initialized'))
    await this.settings.restore({
      request: (method, params) => run.request(method, params, AGAIN),
      warn: (message) => run.isOver || warn(message),
    })
    return undefined
  }

  /** Reads the lists whose changes the host listens for. Resolves with those that are not as it knows them. */
  async compareLists(run: ServerRun, isCurrent: () => boolean): Promise<Listed[]> {
    const names = LISTED.filter((name) => this.noticesOf(name).length > 0)
    const lists = await Promise.all(names.map((name) => this.read(run, name)))
    if (!isCurrent()) return []
    return names.filter((name, at) => {
      const before = this.known.get(name)
      this.known.set(name, lists[at] ?? '')
      return before !== lists[at]
    })
  }

  /** The notifications that tell the host of a change to a list. */
  noticesOf(name: Listed): JsonText[] {
    const method = `notifications/${name}/list_changed`
    if (this.initialize) return this.isInitialized && this.declared?.includes(name) ? [notificationText(method)] : []
    return [...this.streams]
      .filter(([, { params }]) => asksFor(params, name))
      .map(([id]) => notificationText(method, withMeta(undefined, { [`${META}subscriptionId`]: id })))
  }

  private paramsOf(params: JsonText | undefined): JsonText | undefined {
    return this.initialize || !this.identity ? params : withMeta(params, this.identity)
  }

  private async read(run: ServerRun, name: Listed): Promise<string> {
    const asker = {
      request: (method: string, params?: JsonText) => run.request(method, this.paramsOf(params), COMPARING),
    }
    const lists = LIST_NAMES.filter((list) => LISTS[list].capability === name)
    const listings = await Promise.all(lists.map((list) => readPages(asker, LISTS[list])))
    return listings.map(({ items }) => items.join()).join('\n')
  }
}
