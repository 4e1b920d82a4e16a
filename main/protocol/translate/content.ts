/** Blocks of content for a revision that lacks their kind. */
import { elements, type JsonText, member, objectText, quote, stringAt, withMembers } from '@shared/json/text'

/** The revision that brought each kind of block, and what is said in its place before that. */
const LATER_KINDS = new Map([
  [
    'audio',
    {
      since: '2025-03-26',
      words: (block: JsonText, to: string): string =>
        `[Audio of type ${stringAt(block, 'mimeType')}, which MCP ${to} cannot carry]`,
    },
  ],
  [
    'resource_link',
    {
      since: '2025-06-18',
      words: (block: JsonText): string =>
        `[Resource ${stringAt(block, 'name')}: ${stringAt(block, 'uri')}] ${stringAt(block, 'description') ?? ''}`.trim(),
    },
  ],
])

export const textBlock = (text: string): JsonText => objectText({ type: quote('text'), text: quote(text) })

export function blockFor(block: JsonText, to: string): JsonText {
  const kind = LATER_KINDS.get(stringAt(block, 'type') ?? '')
  if (!kind || kind.since <= to) return block
  return withMembers(textBlock(kind.words(block, to)), { annotations: member(block, 'annotations') })
}

/** Changes each item of the array under `key`. An object in which none changes keeps its spelling. */
export function withEach(object: JsonText, key: string, change: (item: JsonText) => JsonText): JsonText {
  const items = elements(member(object, key))
  const changed = items.map(change)
  return changed.every((item, at) => item === items[at])
    ? object
    : withMembers(object, { [key]: `[${changed.join(',')}]` })
}
