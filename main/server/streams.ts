/** The `subscriptions/listen` requests of 2026-07-28 that are open, and what each is to hear. */
import { elements, type JsonText, member, objectText, stringAt } from '@shared/json/text'
import { META, withMeta } from '@shared/meta'
import type { Reply } from '../protocol/reply'
import type { Behaviour, IncomingCall } from './behaviour'
import { announcedLists, changeNotice, type ChangingList, listenedLists, listenFlags } from '../protocol/list-changes'
import { notificationText } from '../protocol/messages'

interface Stream {
  lists: ChangingList[]
  uris: string[]
  end(): void
}

const withSubscriptionId = (params: JsonText | undefined, id: JsonText): JsonText =>
  withMeta(params, { [`${META}subscriptionId`]: id })

export class Streams {
  private readonly open = new Map<JsonText, Stream>()

  constructor(
    private readonly send: (message: JsonText, about: JsonText) => void,
    private readonly behaviour: Behaviour,
  ) {}

  /** Agrees to the part of the request that can be honoured, and resolves when the stream ends. */
  async listen(call: IncomingCall): Promise<Reply> {
    const { id, params, signal } = call
    const { capabilities } = await this.behaviour.greeting(call)
    const lists = listenedLists(params).filter((list) => announcedLists(capabilities).includes(list))
    const canSubscribe = member(capabilities, 'resources', 'subscribe') === 'true'
    const wanted = canSubscribe ? elements(member(params, 'notifications', 'resourceSubscriptions')) : []
    const asked = wanted.map((uri) => stringAt(uri)).filter((uri) => uri !== undefined)
    const uris = (await this.behaviour.listen?.(asked, call)) ?? asked
    const notifications = objectText({
      ...listenFlags(lists),
      resourceSubscriptions: uris.length > 0 ? JSON.stringify(uris) : undefined,
    })
    if (!signal.aborted) {
      const agreed = withSubscriptionId(objectText({ notifications }), id)
      this.send(notificationText('notifications/subscriptions/acknowledged', agreed), id)
      await new Promise<void>((end) => {
        this.open.set(id, { lists, uris, end })
        signal.addEventListener('abort', () => end())
      })
      this.open.delete(id)
    }
    return { result: withSubscriptionId('{}', id) }
  }

  announce(method: string, params: JsonText | undefined): void {
    const uri = method === 'notifications/resources/updated' ? stringAt(params, 'uri') : undefined
    for (const [id, { lists, uris }] of this.open) {
      const isWanted =
        uri === undefined
          ? lists.some((list) => method === changeNotice(list))
          : uris.some((subscribed) => isWithin(uri, subscribed))
      if (isWanted) this.send(notificationText(method, withSubscriptionId(params, id)), id)
    }
  }

  /** Each client is told that its stream has ended on purpose. */
  close(): void {
    for (const { end } of this.open.values()) end()
  }
}

/** A server may report a change to a part of the resource that was subscribed to. */
export const isWithin = (uri: string, subscribed: string): boolean =>
  uri.startsWith(subscribed) &&
  (uri === subscribed || /[/#?]/.test(uri.slice(subscribed.length - 1, subscribed.length + 1)))
