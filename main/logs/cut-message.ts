/** A message of which a log has kept only a part. */
import { envelopesOf } from '@shared/envelope'
import type { Frame } from '@shared/frame'
import { isObjectText, type JsonText, members, objectText, stringAt } from '@shared/json/text'

/** Claude Desktop puts this in place of the middle of a long message. What is left may still be valid JSON. */
const GAP = /\[\d+ chars truncated\]/
const ID = String.raw`-?\d+|"[^"\\]*"`
const WHOLE_ID = new RegExp(`^(?:${ID})$`)
/** The official SDKs write the id last. */
const ID_AT_END = new RegExp(String.raw`"id"\s*:\s*(${ID})\s*(?:,\s*"jsonrpc"\s*:\s*"2\.0"\s*)?\}$`)

/** The members that say what a message is and what it answers, as far as its two ends show them. */
export function outlineOf(text: string): JsonText {
  const gap = text.search(GAP)
  const found = members(gap === -1 ? text : text.slice(0, gap))
  // The last member is the one that the cut goes through.
  const whole = new Map(found.slice(0, -1))
  const stub = (key: string): JsonText | undefined => (found.some(([name]) => name === key) ? '{}' : undefined)
  const method = stringAt(whole.get('method'))
  const name = members(new Map(found).get('params'))
    .slice(0, -1)
    .find(([key]) => key === 'name')
  const id = whole.get('id') ?? ID_AT_END.exec(text.slice(-200))?.[1]
  if (!WHOLE_ID.test(id ?? '')) return method?.startsWith('notifications/') ? JSON.stringify({ method }) : '{}'
  if (method === undefined) return objectText({ id, result: stub('result'), error: stub('error') })
  return objectText({ id, method: JSON.stringify(method), params: name && JSON.stringify({ name: stringAt(name[1]) }) })
}

/** The outline of a message that a host has logged, unless it is whole. Hosts log what they have parsed, so broken JSON here is the log's doing. */
export function cutOf(text: string): JsonText | undefined {
  if (!GAP.test(text) && envelopesOf(Buffer.from(text)) !== undefined) return undefined
  return isObjectText(text) ? outlineOf(text) : '{}'
}

/** Whether a host logged no more of a message than its method, its id and its kind. */
export const isSummary = ({ cut, bytes }: Frame): boolean =>
  cut !== undefined && /^(?:method|id)=/.test(String.fromCharCode(...bytes.subarray(0, 7)))
