import { idKey } from '@shared/envelope'
import type { Side } from '@shared/intercept'
import type { JsonText } from '@shared/json/text'
import type { Exchange, Post } from './call'

/** Past this many unanswered requests, the oldest tenth is forgotten. */
const MOST_OPEN = 100_000
/** How many answered ids are remembered, to tell a second answer from an answer to nothing. */
const REMEMBERED_ANSWERS = 10_000

const keyOf = (from: Side, id: JsonText): string => `${from} ${id}`

function tokenKeyOf({ call, meta }: Exchange): string | undefined {
  const token = meta?.get('progressToken')
  return token && keyOf(call.from, idKey(token))
}

/** The requests that have had no answer, by all that a later message may name them by. */
export class OpenExchanges {
  private readonly exchanges = new Set<Exchange>()
  private readonly byId = new Map<string, Exchange>()
  private readonly byToken = new Map<string | undefined, Exchange>()
  private readonly posts = new Map<number | undefined, Post>()
  private answered = { recent: new Set<string>(), older: new Set<string>() }

  constructor(private readonly onForget: (exchange: Exchange) => void) {}

  /** Oldest first. */
  all(): Exchange[] {
    return [...this.exchanges]
  }

  withId(from: Side, id: JsonText): Exchange | undefined {
    return this.byId.get(keyOf(from, id))
  }

  withToken(from: Side, token: JsonText | undefined): Exchange | undefined {
    return token === undefined ? undefined : this.byToken.get(keyOf(from, idKey(token)))
  }

  post(http: number | undefined): Post | undefined {
    return this.posts.get(http)
  }

  wasAnswered(from: Side, id: JsonText): boolean {
    return this.answered.recent.has(keyOf(from, id)) || this.answered.older.has(keyOf(from, id))
  }

  /** Returns whether a request that may still be answered has the same id. */
  add(exchange: Exchange, post: Pick<Post, 'http' | 'params'> | undefined): boolean {
    if (this.exchanges.size >= MOST_OPEN)
      for (const oldest of this.all().slice(0, MOST_OPEN / 10)) {
        this.forget(oldest)
        this.onForget(oldest)
      }
    const key = keyOf(exchange.call.from, exchange.id)
    const earlier = this.byId.get(key)
    if (earlier?.outcome === 'pending') exchange.shadowed = earlier
    this.exchanges.add(exchange)
    this.byId.set(key, exchange)
    const token = tokenKeyOf(exchange)
    if (token) this.byToken.set(token, exchange)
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
    if (this.answered.recent.size >= REMEMBERED_ANSWERS)
      this.answered = { recent: new Set(), older: this.answered.recent }
    this.answered.recent.add(keyOf(exchange.call.from, exchange.id))
  }

  /** Returns what it held. */
  clear(): Exchange[] {
    const held = this.all()
    for (const kept of [this.exchanges, this.byId, this.byToken, this.posts]) kept.clear()
    return held
  }

  private forget(exchange: Exchange): void {
    const { call, id, post } = exchange
    this.exchanges.delete(exchange)
    const key = keyOf(call.from, id)
    if (this.byId.get(key) === exchange) {
      let earlier = exchange.shadowed
      while (earlier && !this.exchanges.has(earlier)) earlier = earlier.shadowed
      if (earlier) this.byId.set(key, earlier)
      else this.byId.delete(key)
    }
    // A task goes on reporting under its request's token.
    const token = tokenKeyOf(exchange)
    if (exchange.sequel !== 'task' && this.byToken.get(token) === exchange) this.byToken.delete(token)
    post?.unanswered.splice(post.unanswered.indexOf(exchange), 1)
    if (post?.unanswered.length === 0) this.posts.delete(post.http)
  }
}
