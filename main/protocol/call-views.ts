/** The two plain views of a result: its text, and its JSON. */

import { elements, type JsonText, member, stringAt } from '@shared/json/text'

/** The text blocks of a tool's result, a resource or a prompt, joined by line feeds. */
export function textView(result: JsonText): string {
  const blocks = [
    ...elements(member(result, 'content') ?? member(result, 'contents')),
    ...elements(member(result, 'messages')).map((message) => member(message, 'content') ?? 'null'),
  ]
  return blocks.flatMap((block) => stringAt(block, 'text') ?? []).join('\n')
}

/** `structuredContent`, or else the text if it is JSON. */
export function jsonView(result: JsonText): JsonText | undefined {
  const structured = member(result, 'structuredContent')
  if (structured !== undefined) return structured
  const text = textView(result)
  try {
    JSON.parse(text)
    return text
  } catch {
    return undefined
  }
}
