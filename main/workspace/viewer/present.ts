/** Takes an answer apart into the blocks that the window draws. */
import { MIMEType } from 'node:util'
import { envelopesOf } from '@shared/envelope'
import { countOf } from '@shared/format'
import { elements, type JsonText, member, members, stringAt } from '@shared/json/text'
import { MAX_LIST_ITEMS } from '@shared/limits'
import type { Block, Presented, Validation } from '@shared/presented'
import { validateApart } from '../../schema/validate-apart'
import { docOf } from './documents'

const MOST_BLOCKS = 100

const REPEAT: Block = { kind: 'text', label: 'text', doc: { text: '(the same JSON again)', isJson: false } }

function textBlock(text: string, mimeType = '', label?: string): Block {
  const isJson = /^\s*[{[]/.test(text) && envelopesOf(Buffer.from(text)) !== undefined
  const textKind = /markdown/i.test(mimeType) ? 'markdown' : 'text'
  return { kind: isJson ? 'json' : textKind, label, doc: docOf(text, isJson) }
}

/** Undefined for content that is not text, or whose charset is not known. */
function textOf(bytes: Uint8Array, mimeType: string): string | undefined {
  try {
    const { type, subtype, params } = new MIMEType(mimeType)
    const charset = params.get('charset')
    const isText =
      type === 'text' || (type === 'application' && (charset || /(?:json|xml|yaml|javascript)$/.test(subtype)))
    return isText ? new TextDecoder(charset ?? 'utf-8').decode(bytes) : undefined
  } catch {
    return undefined
  }
}

function binaryBlock(base64: string, mimeType = 'application/octet-stream', label?: string): Block {
  const bytes = new Uint8Array(Buffer.from(base64, 'base64'))
  const text = textOf(bytes, mimeType)
  if (text !== undefined) return textBlock(text, mimeType, label)
  const kind = (['image', 'audio'] as const).find((type) => mimeType.toLowerCase().startsWith(`${type}/`)) ?? 'binary'
  return { kind, label, mimeType, bytes }
}

const joined = (...parts: Array<string | undefined>): string | undefined =>
  parts.filter(Boolean).join(' · ').slice(0, 500) || undefined

/** A content block, or the contents of a resource. What is of no known shape is shown as JSON. */
function blockOf(item: JsonText, role?: string): Block {
  const fields = new Map(members(item))
  const field = (key: string): string | undefined => stringAt(fields.get(key))
  const resource = fields.get('resource')
  if (resource) return blockOf(resource, role)
  const [uri, mimeType, text] = ['uri', 'mimeType', 'text'].map(field)
  const data = field('data') ?? field('blob')
  const label = joined(role, uri, mimeType)
  if (text !== undefined) return textBlock(text, mimeType ?? (uri?.endsWith('.md') ? 'text/markdown' : ''), label)
  if (data !== undefined) return binaryBlock(data, mimeType, label)
  if (uri === undefined) return { kind: 'json', label: role, doc: docOf(item, true) }
  const description = field('description')?.slice(0, 2000)
  return { kind: 'link', uri, label: joined(role, field('name'), mimeType), description }
}

function blocksOf(result: JsonText, fields: Map<string, JsonText>): Block[] {
  const contents = elements(fields.get('content') ?? fields.get('contents'), MAX_LIST_ITEMS)
  const parts: Array<{ item: JsonText; role?: string }> = contents.map((item) => ({ item }))
  for (const message of elements(fields.get('messages'), MAX_LIST_ITEMS)) {
    const content = member(message, 'content') ?? 'null'
    const role = stringAt(message, 'role')
    for (const item of content[0] === '[' ? elements(content) : [content]) parts.push({ item, role })
  }
  const structured = fields.get('structuredContent')
  // Servers repeat their structured content as text, for older hosts.
  const blocks = parts
    .slice(0, MOST_BLOCKS)
    .map(({ item, role }) =>
      structured !== undefined && stringAt(item, 'text') === structured ? REPEAT : blockOf(item, role),
    )
  if (parts.length > MOST_BLOCKS)
    blocks.push(textBlock(`${countOf(parts.length - MOST_BLOCKS, 'more block')}: see Raw.`))
  if (structured !== undefined)
    blocks.unshift({ kind: 'json', label: 'structuredContent', doc: docOf(structured, true) })
  return blocks.length > 0 ? blocks : [{ kind: 'json', doc: docOf(result, true) }]
}

export function present(status: 'result' | 'error', json: JsonText): Presented {
  const raw = docOf(json, true)
  if (status === 'error') return { status, isError: true, blocks: [{ kind: 'json', label: 'error', doc: raw }], raw }
  const fields = new Map(members(json))
  return { status, isError: fields.get('isError') === 'true', blocks: blocksOf(json, fields), raw }
}

export async function presentAgainst(
  status: 'result' | 'error',
  json: JsonText,
  outputSchema?: JsonText,
): Promise<Presented> {
  const presented = present(status, json)
  if (outputSchema === undefined || presented.isError) return presented
  const structured = member(json, 'structuredContent')
  const missing: Validation = { problems: [{ pointer: '', message: 'The result has no structuredContent.' }] }
  const validation = structured === undefined ? missing : await validateApart(outputSchema, structured)
  return { ...presented, validation }
}
