import { envelopesOf, idKey, kindOf, messageText } from '@shared/envelope'
import { OPEN_ARRAY, skipSpace } from '@shared/json/bytes'
import type { JsonText } from '@shared/json/text'

interface Batch {
  waiting: Set<string>
  answers: JsonText[]
}

/** JSON-RPC answers a batch with one array. This holds the answers to a batch's requests until all are in. */
export class Batches {
  private readonly open = new Map<string, Batch>()

  constructor(private readonly write: (message: string | Uint8Array) => void) {}

  /** Sees each of the client's frames before its service does. */
  noteFromClient(frame: Buffer): void {
    const isBatch = frame[skipSpace(frame, 0)] === OPEN_ARRAY
    if (!isBatch && this.open.size === 0) return
    const batch: Batch = { waiting: new Set(), answers: [] }
    const messages = envelopesOf(frame) ?? []
    for (const message of isBatch ? messages : []) {
      const key = idKey(message.id ?? '')
      if (kindOf(message) !== 'request' || this.open.has(key)) continue
      batch.waiting.add(key)
      this.open.set(key, batch)
    }
    for (const { method, links } of messages)
      if (method === 'notifications/cancelled') this.settle(idKey(links?.requestId ?? ''))
  }

  send(frame: string | Uint8Array): void {
    const messages = (this.open.size > 0 && envelopesOf(Buffer.from(frame))) || []
    const keys = messages.map((message) => (kindOf(message) === 'answer' ? idKey(message.id ?? '') : ''))
    if (!keys.some((key) => this.open.has(key))) return this.write(frame)
    for (const [at, message] of messages.entries())
      if (!this.settle(keys[at] ?? '', messageText(message))) this.write(messageText(message))
  }

  private settle(key: string, answer?: JsonText): boolean {
    const batch = this.open.get(key)
    if (!batch) return false
    this.open.delete(key)
    batch.waiting.delete(key)
    if (answer !== undefined) batch.answers.push(answer)
    if (batch.waiting.size === 0 && batch.answers.length > 0) this.write(`[${batch.answers.join(',')}]`)
    return true
  }
}
