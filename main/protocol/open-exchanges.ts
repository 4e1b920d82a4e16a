import { idKey } from '@shared/envelope'
import type { Side } from '@shared/intercept'
import type { JsonText } from '@shared/json/text'
import { AnsweredIds } from './answered-ids'
import type { Exchange, Post } from './call'

/** Past this many unanswered requests, the oldest tenth is forgotten. */
const MOST_OPEN = 100_000

const bySide = <Kept>(make: () => Kept): Record<Side, Kept> => ({ client: make(), server: make() })

function tokenOf({ meta }: Exchange): JsonText | undefined {
  const token = meta?.get('progressToken')
  return token && idKey(token)
}

/** The requests that have had no answer, by all that a later message may name them by. */
export class OpenExchanges {
  /** The oldest comes first. */
  readonly all = new Map<Exchange, true>()
  readonly byId = bySide(() => new Map<JsonText, Exchange>())
  private readonly byToken = bySide(() => new Map<JsonText | undefined, Exchange>())
  readonly posts = new Map<number | undefined, Post>()
  private readonly answered = bySide(() => new AnsweredIds())

  constructor(private readonly onForget: (exchange: Exchange) => void) {}

  withToken(from: Side, token: JsonText | undefined): Exchange | undefined {
    return token === undefined ? undefined : this.byToken[from].get(idKey(token))
  }

  wasAnswered(from: Side, id: JsonText): boolean {
    return this.answered[from].has(id)
  }

  /** Returns whether a request that may still be answered has the same id. */
  add(exchange: Exchange, post: Pick<Post, 'http' | 'params'> | undefined): boolean {
    if (this.all.size >= MOST_OPEN)
      for (const oldest of [...this.all.keys()].slice(0, MOST_OPEN / 10)) {
        this.forget(oldest)
        this.onForget(oldest)
      }
    const { from } = exchange.call
    const earlier = this.byId[from].get(exchange.id)
    if (earlier?.outcome === 'pending') exchange.shadowed = earlier
    this.all.set(exchange, true)
    this.byId[from].set(exchange.id, exchange)
    const token = tokenOf(exchange)
    if (token) this.byToken[from].set(token, exchange)
    if (post) {
      exchange.post = this.posts.get(post.http) ?? { ...post, unanswered: [] }
      exchange.post.unanswered.push(exchange)
      this.posts.set(post.http, exchange.post)
    }
    return earlier !== undefined && earlier.outcome !== 'error'
  }

  /** Takes out an exchange that has been answered. */
  remove(exchange: Exchange): void {
    this.forget(exchange)
    this.answered[exchange.call.from].add(exchange.id)
  }

  /** Returns the exchanges that were open. */
  clear(): Exchange[] {
    const held = [...this.all.keys()]
    for (const kept of [this.all, ...Object.values(this.byId), ...Object.values(this.byToken), this.posts]) kept.clear()
    return held
  }

  private forget(exchange: Exchange): void {
    const { call, id, post } = exchange
    this.all.delete(exchange)
    const byId = this.byId[call.from]
    if (byId.get(id) === exchange) {
      let earlier = exchange.shadowed
      while (earlier && !this.all.has(earlier)) earlier = earlier.shadowed
      if (earlier) byId.set(id, earlier)
      else byId.delete(id)
    }
    // A task goes on reporting under its request's token.
    const token = tokenOf(exchange)
    const byToken = this.byToken[call.from]
    if (exchange.sequel !== 'task' && byToken.get(token) === exchange) byToken.delete(token)
    post?.unanswered.splice(post.unanswered.indexOf(exchange), 1)
    if (post?.unanswered.length === 0) this.posts.delete(post.http)
  }
}
