/**
 * From 2026-07-28 a tool's output may be any JSON. Before, it is an object, so any other goes under `result`. The
 * official SDK does the same for its older clients.
 */
import { elements, isObjectText, type JsonText, member, objectText, stringAt, withMembers } from '@shared/json/text'
import { isJsonObject, type Json, printJson, tryParseJson } from '@shared/json/value'
import { textBlock } from './content'

const HOLDS_DATA = new Set(['const', 'enum', 'default', 'examples'])
const HOLDS_NAMES = new Set(['properties', 'patternProperties', '$defs', 'definitions', 'dependentSchemas'])

function needsWrapping(tool: JsonText | undefined): boolean {
  const schema = member(tool, 'outputSchema')
  return schema !== undefined && schema !== 'null' && stringAt(schema, 'type') !== 'object'
}

/** A pointer to the schema's old root must follow it to its new place. One below an `$id` has a root of its own. */
function movePointers(schema: Json | undefined): void {
  if (Array.isArray(schema)) schema.forEach(movePointers)
  if (!isJsonObject(schema)) return
  const id = schema.get('$id')
  if (typeof id === 'string' && !id.startsWith('#')) return
  for (const [keyword, value] of schema) {
    if (/^\$(?:ref|dynamicRef)$/.test(keyword) && typeof value === 'string')
      schema.set(keyword, value.replace(/^#(?=\/|$)/, '#/properties/result'))
    else if (HOLDS_NAMES.has(keyword) && isJsonObject(value)) value.forEach(movePointers)
    else if (!HOLDS_DATA.has(keyword)) movePointers(value)
  }
}

/** Before 2026-07-28 the schema of a property is an object, and never `true` or `false`. */
function withObjectProperties(schema: JsonText | undefined): JsonText | undefined {
  if (!schema || !/:\s*(?:true|false)/.test(member(schema, 'properties') ?? '')) return schema
  const properties = tryParseJson(member(schema, 'properties') ?? '')
  if (!isJsonObject(properties)) return schema
  const plain = [...properties].filter(([, value]) => typeof value === 'boolean')
  for (const [name, value] of plain) properties.set(name, value ? new Map() : new Map([['not', new Map()]]))
  return plain.length === 0 ? schema : withMembers(schema, { properties: printJson(properties) })
}

function wrappedSchema(output: JsonText | undefined): JsonText {
  const inner = tryParseJson(output ?? '')
  movePointers(inner)
  const properties = objectText({ result: inner === undefined ? '{}' : printJson(inner) })
  return objectText({ $schema: member(output, '$schema'), type: '"object"', properties, required: '["result"]' })
}

export function olderTool(tool: JsonText): JsonText {
  const input = member(tool, 'inputSchema')
  const output = member(tool, 'outputSchema')
  const inputSchema = withObjectProperties(input)
  const outputSchema = withObjectProperties(needsWrapping(tool) ? wrappedSchema(output) : output)
  return inputSchema === input && outputSchema === output ? tool : withMembers(tool, { inputSchema, outputSchema })
}

export function olderOutput(result: JsonText, tool: JsonText | undefined): JsonText {
  const output = result.includes('"structuredContent"') ? member(result, 'structuredContent') : undefined
  const isWrapped = needsWrapping(tool)
  // Many servers write null for output that they do not have.
  if (output === undefined || (!isWrapped && (isObjectText(output) || output === 'null'))) return result
  const blocks = elements(member(result, 'content'))
  const hasText = blocks.some((block) => stringAt(block, 'type') === 'text')
  return withMembers(result, {
    ...(!hasText && { content: `[${[...blocks, textBlock(output)].join(',')}]` }),
    structuredContent: objectText({ result: output }),
  })
}
