/** The specification's JSON Schemas, as the official conformance suite carries them in its bundle. */
import { readFileSync } from 'node:fs'
import { runInThisContext } from 'node:vm'
import { Validator } from '@cfworker/json-schema'
import { SUITE } from '../../conformance/suite.mjs'

const bundle = readFileSync(SUITE.at(-1), 'utf8')
const literals = bundle.match(
  /\{\$schema:`[^`]*`,(?:definitions|\$defs):\{Annotations:[^]*?\}(?=,\w+=\{\$schema|;const )/g,
)
const [march, june, november, modern] = literals.map((literal) => runInThisContext(`(${literal})`))
// The suite has none for the first revision. Of what is tested here, that lacks only audio.
const first = structuredClone(march)
first.definitions.AudioContent = { not: {} }
const SCHEMAS = {
  '2024-11-05': first,
  '2025-03-26': march,
  '2025-06-18': june,
  '2025-11-25': november,
  '2026-07-28': modern,
}

const RESULTS = {
  initialize: 'InitializeResult',
  'server/discover': 'DiscoverResult',
  'tools/list': 'ListToolsResult',
  'tools/call': 'CallToolResult',
  'prompts/list': 'ListPromptsResult',
  'prompts/get': 'GetPromptResult',
  'resources/list': 'ListResourcesResult',
  'resources/read': 'ReadResourceResult',
}
const validators = new Map()

function problems(revision, name, value) {
  const schema = SCHEMAS[revision]
  const key = `${revision} ${name}`
  const $ref = `#/${schema.$defs ? '$defs' : 'definitions'}/${name}`
  if (!validators.has(key)) validators.set(key, new Validator({ ...structuredClone(schema), $ref }, '2020-12'))
  return validators.get(key).validate(value).valid ? [] : [`${key}: ${JSON.stringify(value)}`]
}

/** What is wrong with a server's message. `method` is that of the request that it answers. */
export function unfitIn(revision, message, method) {
  const { result, id } = message
  const kind = result?.resultType === 'input_required' ? 'InputRequiredResult' : (RESULTS[method] ?? 'Result')
  return [
    ...problems(revision, 'JSONRPCMessage', message),
    ...(result ? problems(revision, kind, result) : []),
    ...(message.method ? problems(revision, id === undefined ? 'ServerNotification' : 'ServerRequest', message) : []),
  ]
}
