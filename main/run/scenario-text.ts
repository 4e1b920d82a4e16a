/** Prints steps as the YAML that a person would write, with every number as it was spelt. */
import { unicodeEscape } from '@shared/format'
import { quote } from '@shared/json/text'
import { isJsonObject, type Json, type JsonObject, printJson } from '@shared/json/value'

const WIDTH = 100
const PLAIN = /^(?:\$\.|\.{1,2}\/|[\p{L}_/])[\p{L}\p{N}_ ./-]*(?<! )$/u
const KEYWORD = /^(?:true|false|null|y|n|yes|no|on|off)$/i

const scalar = (text: string): string =>
  PLAIN.test(text) && !KEYWORD.test(text)
    ? text
    : quote(text).replace(/[\u007f-\u009f\u2028\u2029\ufeff\ufffd-\uffff]/g, unicodeEscape)

export function onOneLine(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(onOneLine).join(', ')}]`
  if (!isJsonObject(value)) return typeof value === 'string' ? scalar(value) : printJson(value)
  const members = Array.from(value, ([key, item]) => `${scalar(key)}: ${onOneLine(item)}`)
  return members.length === 0 ? '{}' : `{ ${members.join(', ')} }`
}

const asItem = (lines: string[]): string[] => lines.map((line, at) => (at === 0 ? '- ' : '  ') + line)

const isShort = (value: Json): boolean =>
  !(Array.isArray(value) || isJsonObject(value)) || onOneLine(value).length <= WIDTH

export function itemLines(value: Json): string[] {
  return asItem(isShort(value) ? [onOneLine(value)] : blockLines(value))
}

export function memberLines(key: string, value: Json): string[] {
  const isOneLine = isShort(value) && !(key === 'expect' && Array.isArray(value) && value.length > 0)
  if (isOneLine) return [`${scalar(key)}: ${onOneLine(value)}`]
  return [`${scalar(key)}:`, ...blockLines(value).map((line) => `  ${line}`)]
}

function blockLines(value: Json): string[] {
  if (Array.isArray(value)) return value.flatMap(itemLines)
  return isJsonObject(value) ? [...value].flatMap(([key, item]) => memberLines(key, item)) : [onOneLine(value)]
}

export const stepLines = (step: JsonObject): string[] => asItem(blockLines(step))

/** Members that are undefined are left out. */
export const objectOf = (members: Record<string, Json | undefined>): JsonObject =>
  new Map(Object.entries(members).filter((entry): entry is [string, Json] => entry[1] !== undefined))

/** A whole file. `head` holds its name, server and vars, and each of `comments` is a line above them. */
export function scenarioText(head: JsonObject, steps: JsonObject[], comments: string[] = []): string {
  const lines = comments
    .flatMap((text) => text.split(/\r\n|[\r\n]/))
    .map((line) => `# ${line.replace(/\p{Cc}/gu, ' ')}`)
  lines.push('wirescope: 1', ...blockLines(head), 'steps:')
  for (const line of steps.flatMap(stepLines)) lines.push(`  ${line}`)
  return `${lines.join('\n')}\n`
}
