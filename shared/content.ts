import { formatNumber } from './format'
import { elements, type JsonText, member } from './json/text'

/** The `content` of a message is one block, or a list of blocks. */
export function contentBlocks(message: JsonText): JsonText[] {
  const content = member(message, 'content') ?? 'null'
  return content[0] === '[' ? elements(content) : [content]
}

/** Cuts a text that is too long to show, and says that it was cut. */
export function truncate(text: string, length: number): string {
  if (text.length <= length) return text
  return `${text.slice(0, length)}… (${formatNumber(text.length - length)} more characters)`
}
