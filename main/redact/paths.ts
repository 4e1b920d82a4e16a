/** The values that the user has named by JSONPath. */
import type { Slot } from '@shared/diff/path'
import { UserError } from '@shared/errors'
import type { JsonText } from '@shared/json/text'
import { asArray, asObject, asString, isJsonNumber, isJsonObject, type Json, type JsonObject } from '@shared/json/value'
import { printJson, tryParseJson } from '@shared/json/value'
import { MAX_JSON_DEPTH } from '@shared/limits'
import { markedType } from '@shared/secrets'
import { timedFinder } from '../util/timed-finder'

/** The strings and numbers in a value. */
export function scalarsOf(value: Json): string[] {
  if (Array.isArray(value) || isJsonObject(value)) return [...value.values()].flatMap(scalarsOf)
  if (isJsonNumber(value)) return [value.number]
  return typeof value === 'string' ? [value] : []
}

/** Visits the values at the paths in a message. Paths reach into JSON in text content, as those of differences do. */
function visitMessage(message: Json, length: number, paths: string[], visit: (slot: Slot, path: string) => void): void {
  const texts: Array<{ block: JsonObject; text: string; inner: Json; before: JsonText }> = []
  for (const block of asArray(asObject(asObject(message).get('result')).get('content')).map(asObject)) {
    const text = asString(block.get('text')) ?? ''
    const inner = /^\s*[{[]/.test(text) ? tryParseJson(text) : undefined
    if (inner === undefined) continue
    texts.push({ block, text, inner, before: printJson(inner) })
    block.set('text', inner)
  }
  const find = timedFinder(message, length)
  for (const path of paths)
    for (const slot of find(path)) if (slot.value !== null && !markedType(slot.value)) visit(slot, path)
  for (const { block, text, inner, before } of texts)
    if (block.get('text') === inner) block.set('text', printJson(inner) === before ? text : printJson(inner))
}

/** A frame with what `replace` gives for each value at the paths. It is the same text if that gives nothing. */
export function replaceAtPaths(
  json: JsonText,
  paths: string[],
  replace: (value: Json, path: string, key: string) => Json | undefined,
): JsonText {
  const frame = tryParseJson(json)
  if (frame === undefined)
    throw new UserError(`A frame is nested deeper than ${MAX_JSON_DEPTH} levels, so paths cannot be redacted in it.`)
  let isChanged = false
  for (const message of Array.isArray(frame) ? frame : [frame]) {
    visitMessage(message, json.length, paths, ({ value, set, address }, path) => {
      const next = replace(value, path, address.findLast((step) => typeof step === 'string') ?? '')
      if (next === undefined) return
      set(next)
      isChanged = true
    })
  }
  return isChanged ? printJson(frame) : json
}
