import { formatNumber } from './format'
import { elements, isObjectText, type JsonText, member, stringAt } from './json/text'

/** The `content` of a message is one block, or a list of blocks. */
export function contentBlocks(message: JsonText): JsonText[] {
  const content = member(message, 'content') ?? 'null'
  return content[0] === '[' ? elements(content) : [content]
}

function blockInWords(block: JsonText): string {
  const about = [stringAt(block, 'type'), stringAt(block, 'uri') ?? stringAt(block, 'mimeType')]
  return stringAt(block, 'text') ?? stringAt(block, 'resource', 'text') ?? `[${about.filter(Boolean).join(', ')}]`
}

/** The text of a message or a result. A block that has no text is named, as in `[image, image/png]`. */
export const contentInWords = (message: JsonText): string =>
  contentBlocks(message).filter(isObjectText).map(blockInWords).join('\n')

/** Cuts a text that is too long to show, and says that it was cut. */
export function truncate(text: string, length: number): string {
  if (text.length <= length) return text
  return `${text.slice(0, length)}… (${formatNumber(text.length - length)} more characters)`
}
