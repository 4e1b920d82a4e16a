/** The `subscriptions/listen` requests of 2026-07-28 that are open, and what each is to hear. */
import { elements, type JsonText, member, objectText, stringAt } from '@shared/json/text'
import { META, withMeta } from '@shared/meta'
import type { Reply } from '../protocol/reply'
import type { Behaviour, IncomingCall } from './behaviour'
import { notificationText } from '../protocol/messages'

const LISTS = ['tools', 'prompts', 'resources']

interface Stream {
  lists: string[]
  uris: string[]
  end(): void
}

const tagged = (params: JsonText | undefined, id: JsonText): JsonText =>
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
    const wanted = member(params, 'notifications')
    const lists = LISTS.filter(
      (list) => member(wanted, `${list}ListChanged`) === 'true' && member(capabilities, list, 'listChanged') === 'true',
    )
    const asked =
      member(capabilities, 'resources', 'subscribe') === 'true'
        ? elements(member(wanted, 'resourceSubscriptions')).flatMap((uri) => stringAt(uri) ?? [])
        : []
    const uris = (await this.behaviour.listen?.(asked, call)) ?? asked
    const notifications = objectText({
      ...Object.fromEntries(lists.map((list) => [`${list}ListChanged`, 'true'])),
      resourceSubscriptions: uris.length > 0 ? JSON.stringify(uris) : undefined,
    })
    if (!signal.aborted) {
      const agreed = tagged(objectText({ notifications }), id)
      this.send(notificationText('notifications/subscriptions/acknowledged', agreed), id)
      await new Promise<void>((end) => {
        this.open.set(id, { lists, uris, end })
        signal.addEventListener('abort', () => end())
      })
      this.open.delete(id)
    }
    return { result: tagged('{}', id) }
  }

  announce(method: string, params: JsonText | undefined): void {
    const uri = method === 'notifications/resources/updated' ? stringAt(params, 'uri') : undefined
    for (const [id, { lists, uris }] of this.open) {
      const isWanted =
        uri === undefined
          ? lists.some((list) => method === `notifications/${list}/list_changed`)
          : uris.some((subscribed) => isWithin(uri, subscribed))
      if (isWanted) this.send(notificationText(method, tagged(params, id)), id)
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
