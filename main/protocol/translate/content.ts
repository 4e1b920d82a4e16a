/** Blocks of content for a revision that lacks their kind. */
import { elements, type JsonText, member, objectText, quote, stringAt, withMembers } from '@shared/json/text'

const AUDIO_SINCE = '2025-03-26'
const RESOURCE_LINKS_SINCE = '2025-06-18'

export const textBlock = (text: string): JsonText => objectText({ type: quote('text'), text: quote(text) })

/** Gives the text that stands in for a block, if the revision lacks its kind. */
function standInFor(block: JsonText, to: string): string | undefined {
  const field = (key: string): string | undefined => stringAt(block, key)
  if (to < AUDIO_SINCE && field('type') === 'audio')
    return `[Audio of type ${field('mimeType')}, which MCP ${to} cannot carry]`
  if (to < RESOURCE_LINKS_SINCE && field('type') === 'resource_link')
    return `[Resource ${field('name')}: ${field('uri')}] ${field('description') ?? ''}`.trim()
  return undefined
}

export function blockFor(block: JsonText, to: string): JsonText {
  const text = standInFor(block, to)
  return text === undefined ? block : withMembers(textBlock(text), { annotations: member(block, 'annotations') })
}

/** Changes each item of the array under `key`. An object in which none changes keeps its spelling. */
export function withEach(object: JsonText, key: string, change: (item: JsonText) => JsonText): JsonText {
  const items = elements(member(object, key))
  const changed = items.map(change)
  if (changed.every((item, at) => item === items[at])) return object
  return withMembers(object, { [key]: `[${changed.join(',')}]` })
}
