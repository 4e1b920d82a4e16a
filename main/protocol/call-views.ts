/** The two plain views of a result: its text, and its JSON. */
import { type JsonText, member } from '@shared/json/text'

type Listed = Array<{ text?: unknown; content?: { text?: unknown } | null } | null>

const listed = (value: unknown): Listed => (Array.isArray(value) ? value : [])

/** The text blocks of a tool's result, a resource or a prompt. */
export function textsIn(result: JsonText): string[] {
  // Only strings are wanted, and the built-in parser alters none.
  const { content, contents, messages } = (JSON.parse(result) ?? {}) as Record<string, unknown>
  const texts = listed(content ?? contents).map((block) => block?.text)
  for (const message of listed(messages)) texts.push(message?.content?.text)
  return texts.filter((text) => typeof text === 'string')
}

export const textView = (result: JsonText): string => textsIn(result).join('\n')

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
