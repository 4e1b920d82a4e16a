/** What an app wants of the user. Nothing of it happens without a yes. */
import { basename } from 'node:path'
import type { ContentBlock, EmbeddedResource, ResourceLink } from '@modelcontextprotocol/client'
import type { AppAsk } from '@shared/apps'
import { truncate } from '@shared/content'
import { formatBytes } from '@shared/format'

const MOST_ASKS = 20
const LONGEST_SHOWN = 20_000

export class Asks {
  private readonly waiting = new Map<number, { ask: AppAsk; settle(isAllowed: boolean): void }>()
  private readonly alwaysAllowed = new Set<AppAsk['kind']>()
  private lastId = 0

  constructor(private readonly onChange: (asks: AppAsk[]) => void) {}

  async put(kind: AppAsk['kind'], text: string): Promise<boolean> {
    if (this.alwaysAllowed.has(kind)) return true
    if (this.waiting.size >= MOST_ASKS) return false
    const id = ++this.lastId
    return new Promise((settle) => {
      this.waiting.set(id, { ask: { id, kind, text: truncate(text, LONGEST_SHOWN) }, settle })
      this.announce()
    })
  }

  /** Only a change of the model's context can be allowed for good: it has no effect outside the window. */
  decide(id: number, verdict: 'yes' | 'always' | 'no'): void {
    const found = this.waiting.get(id)
    this.waiting.delete(id)
    found?.settle(verdict !== 'no')
    if (verdict === 'always' && found?.ask.kind === 'context') {
      this.alwaysAllowed.add('context')
      for (const { ask } of this.waiting.values()) if (ask.kind === 'context') this.decide(ask.id, 'yes')
    }
    this.announce()
  }

  refuseAll(): void {
    for (const id of this.waiting.keys()) this.decide(id, 'no')
  }

  private announce(): void {
    this.onChange(Array.from(this.waiting.values(), ({ ask }) => ask))
  }
}

function blockInWords(block: Partial<ContentBlock> | null): string {
  if (block?.type === 'text') return String(block.text)
  return `[${[block?.type, block && 'mimeType' in block && block.mimeType].filter(Boolean).join(', ')}]`
}

export function contentInWords(content: unknown, structured?: unknown): string {
  const parts = Array.isArray(content) ? content.map(blockInWords) : []
  if (structured !== undefined) parts.push(JSON.stringify(structured, null, 2))
  return truncate(parts.join('\n'), LONGEST_SHOWN)
}

export const fileOf = ({ resource }: EmbeddedResource): { name: string; bytes: Buffer } => ({
  name: basename(resource.uri) || 'download',
  bytes: 'text' in resource ? Buffer.from(resource.text) : Buffer.from(resource.blob, 'base64'),
})

export function downloadInWords(item: EmbeddedResource | ResourceLink): string {
  if (item.type === 'resource_link') return item.uri
  const { name, bytes } = fileOf(item)
  return `${name} (${formatBytes(bytes.length)})`
}
