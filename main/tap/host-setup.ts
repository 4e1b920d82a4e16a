/** What a host has set up on its server, which a restarted server must be told again. */
import { bodyText, type Envelope } from '@shared/envelope'
import { type JsonText, member, members, withMembers } from '@shared/json/text'
import { LIST_NAMES, LISTS } from '@shared/lists'
import { META, withMeta } from '@shared/meta'
import { gapIn, readPages, type Requester } from '../client/lists'
import { describeOutcome } from '../client/peer'
import { SessionSettings } from '../client/session-settings'
import { isHandshake } from '../protocol/call'
import { changeNotice, CHANGING_LISTS, type ChangingList, listenedLists, offeredLists } from '../protocol/list-changes'
import { notificationText } from '../protocol/messages'
import { IDENTITY_KEYS } from '../protocol/translate/requests'
import type { ServerRun } from './server-run'

const AGAIN = 'The server was restarted, and is told again what the host had set up.'
const COMPARING = 'To tell the host which lists a restart has changed.'

export class HostSetup {
  /** The host's open `subscriptions/listen` requests that have been acknowledged, by id. */
  readonly streams = new Map<JsonText, { frame: JsonText; params: JsonText | undefined }>()
  private initialize: JsonText | undefined
  private isInitialized = false
  /** On 2026-07-28: who the host says that it is, in each request. */
  private identity: Record<string, JsonText> | undefined
  private declared: ChangingList[] | undefined
  private readonly settings = new SessionSettings()
  /** The lists as the host can know them. One that is missing may have changed. */
  private readonly known = new Map<ChangingList, string | undefined>()

  /** Takes a request of the host's that the server has granted. */
  learn(request: Envelope, answer: Envelope): void {
    const { method = '', links } = request
    const meta = members(links?._meta).filter(([key]) => IDENTITY_KEYS.includes(key))
    if (meta.length > 0) this.identity = Object.fromEntries(meta)
    if (isHandshake(method)) this.declared = offeredLists(member(bodyText(answer), 'capabilities'))
    if (method === 'initialize') {
      const protocolVersion = member(bodyText(answer), 'protocolVersion')
      this.initialize = withMembers(bodyText(request) ?? '{}', { protocolVersion })
    } else if (method === 'logging/setLevel' || method === 'resources/subscribe')
      this.settings.learn(method, bodyText(request))
  }

  /** Takes note of the messages that count whether or not the server accepts them. */
  noteFromHost(message: Envelope): void {
    if (message.method === 'notifications/initialized') this.isInitialized = true
    if (message.method === 'resources/unsubscribe') this.settings.learn(message.method, bodyText(message))
  }

  /** Called when the host has been told that a list has changed, or has failed to read it. */
  forgetList(method: string): void {
    for (const name of CHANGING_LISTS)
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
    for (const name of offeredLists(member(greeting.json, 'capabilities')))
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
  async compareLists(run: ServerRun, isCurrent: () => boolean): Promise<ChangingList[]> {
    const names = CHANGING_LISTS.filter((name) => this.noticesOf(name).length > 0)
    const lists = await Promise.all(names.map((name) => this.read(run, name)))
    if (!isCurrent()) return []
    return names.filter((name, at) => {
      const before = this.known.get(name)
      this.known.set(name, lists[at])
      return before === undefined || before !== lists[at]
    })
  }

  /** The notifications that tell the host of a change to a list. */
  noticesOf(name: ChangingList): JsonText[] {
    const method = changeNotice(name)
    if (this.initialize) return this.isInitialized && this.declared?.includes(name) ? [notificationText(method)] : []
    return [...this.streams]
      .filter(([, { params }]) => listenedLists(params).includes(name))
      .map(([id]) => notificationText(method, withMeta(undefined, { [`${META}subscriptionId`]: id })))
  }

  private paramsOf(params: JsonText | undefined): JsonText | undefined {
    return this.initialize || !this.identity ? params : withMeta(params, this.identity)
  }

  private async read(run: ServerRun, name: ChangingList): Promise<string | undefined> {
    const request: Requester['request'] = (method, params) => run.request(method, this.paramsOf(params), COMPARING)
    const lists = LIST_NAMES.filter((list) => LISTS[list].capability === name)
    const listings = await Promise.all(lists.map((list) => readPages({ request }, LISTS[list])))
    // A list that could not be read may have changed, so it must equal no other reading.
    if (listings.some(gapIn)) return undefined
    return listings.map(({ items }) => items.join()).join('\n')
  }
}
