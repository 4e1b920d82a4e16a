/** What an app wants of the user. Nothing of it happens without a yes. */
import { basename } from 'node:path'
import type { EmbeddedResource, ResourceLink } from '@modelcontextprotocol/client'
import type { AppAsk } from '@shared/apps'
import { contentInWords, truncate } from '@shared/content'
import { formatBytes } from '@shared/format'
import type { JsonText } from '@shared/json/text'
import { Pending } from '../util/pending'

const MOST_ASKS = 20
const LONGEST_SHOWN = 20_000

export class Asks {
  private readonly waiting = new Pending<number, AppAsk, boolean>(() => this.onChange(this.asks))
  /** Only a change of the model's context can be allowed for good: it has no effect outside the window. */
  private allowsContext = false
  private lastId = 0

  constructor(
    private readonly ended: AbortSignal,
    private readonly onChange: (asks: AppAsk[]) => void,
  ) {}

  private get asks(): AppAsk[] {
    return this.waiting.entries.map(([, ask]) => ask)
  }

  async put(kind: AppAsk['kind'], text: string): Promise<boolean> {
    if (kind === 'context' && this.allowsContext) return true
    if (this.waiting.size >= MOST_ASKS) return false
    const id = ++this.lastId
    return this.waiting.wait(id, { id, kind, text: truncate(text, LONGEST_SHOWN) }, this.ended, () => false)
  }

  decide(id: number, verdict: 'yes' | 'always' | 'no'): void {
    const contexts = this.asks.filter(({ kind }) => kind === 'context').map((ask) => ask.id)
    if (verdict === 'always' && contexts.includes(id)) this.allowsContext = true
    for (const decided of this.allowsContext ? [id, ...contexts] : [id]) this.waiting.answer(decided, verdict !== 'no')
  }
}

/** What a model would be given of a message, a result or a change of its context. */
export function shownToModel(message: JsonText, structured?: unknown): string {
  const parts = [contentInWords(message), JSON.stringify(structured, null, 2)]
  return truncate(parts.filter(Boolean).join('\n'), LONGEST_SHOWN)
}

export const fileOf = (resource: EmbeddedResource['resource']): { name: string; bytes: Buffer } => ({
  name: basename(resource.uri) || 'download',
  bytes: 'text' in resource ? Buffer.from(resource.text) : Buffer.from(resource.blob, 'base64'),
})

export function downloadInWords(item: EmbeddedResource | ResourceLink): string {
  if (item.type === 'resource_link') return item.uri
  const { name, bytes } = fileOf(item.resource)
  return `${name} (${formatBytes(bytes.length)})`
}
