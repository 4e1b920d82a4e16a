/** The HTTP headers that 2026-07-28 ties to a request's body. */
import type { IncomingHttpHeaders } from 'node:http'
import { elements, type JsonText, member, members, numberAt, stringAt } from '@shared/json/text'
import { asObject, isJsonObject, type Json, tryParseJson } from '@shared/json/value'

const MARK = 'x-mcp-header'
const NAMED_BY = new Map([
  ['tools/call', 'name'],
  ['prompts/get', 'name'],
  ['resources/read', 'uri'],
  ...['get', 'update', 'cancel'].map((verb) => [`tasks/${verb}`, 'taskId'] as const),
])

/** A value that is not plain ASCII travels in the specification's Base64 wrapping. */
function headerValue(value: string): string {
  const isPlain = /^[ -~]*$/.test(value) && value.trim() === value && !/^=\?base64\?.*\?=$/.test(value)
  return isPlain ? value : `=?base64?${Buffer.from(value).toString('base64')}?=`
}

/** Unwraps a header's value. Gives undefined when the wrapping is damaged. */
function valueIn(header: string): string | undefined {
  const [, packed] = /^=\?base64\?(.*)\?=$/.exec(header) ?? []
  if (packed === undefined) return header
  const bytes = Buffer.from(packed, 'base64')
  return bytes.toString('base64') === packed ? bytes.toString() : undefined
}

interface Mirror {
  header: string
  path: string[]
}

/** The arguments that a tool wants repeated as headers, or how its schema breaks the rules for that. */
export function mirrorsOf(tool: JsonText): { mirrors: Mirror[]; problem?: string } {
  const mirrors: Mirror[] = []
  let problem: string | undefined
  /** `path` is undefined once the way has led through anything but `properties`. */
  const visit = (schema: Json | undefined, path: string[] | undefined): void => {
    if (Array.isArray(schema)) for (const item of schema) visit(item, undefined)
    if (!isJsonObject(schema)) return
    for (const [keyword, value] of schema) {
      if (keyword === 'properties') for (const [name, inner] of asObject(value)) visit(inner, path && [...path, name])
      else if (!['default', 'examples', 'const', 'enum', MARK].includes(keyword)) visit(value, undefined)
    }
    const header = schema.get(MARK)
    if (header === undefined) return
    const types = [schema.get('type')].flat().filter((type) => type !== 'null')
    if (typeof header !== 'string' || !/^[\w!#$%&'*+.^`|~-]+$/.test(header)) problem = 'is no valid header name'
    else if (!path?.length) problem = 'is not on a property that "properties" alone leads to'
    else if (types.length === 0 || !types.every((type) => ['string', 'integer', 'boolean'].includes(String(type))))
      problem = 'is not on a string, integer or boolean'
    else if (mirrors.some((other) => other.header.toLowerCase() === header.toLowerCase())) problem = 'is used twice'
    else mirrors.push({ header, path })
  }
  if (tool.includes(MARK)) visit(tryParseJson(member(tool, 'inputSchema') ?? ''), [])
  if (!problem) return { mirrors }
  return { mirrors: [], problem: `Its ${MARK} ${problem}, so hosts must drop this tool over HTTP.` }
}

export class BodyHeaders {
  private readonly mirrors = new Map<string | undefined, Mirror[]>()

  learn(method: string, result: JsonText): void {
    if (method !== 'tools/list') return
    for (const tool of elements(member(result, 'tools')))
      this.mirrors.set(stringAt(tool, 'name'), mirrorsOf(tool).mirrors)
  }

  lacksDefinition(method: string, params: JsonText | undefined): boolean {
    const isUnknown = method === 'tools/call' && !this.mirrors.has(stringAt(params, 'name'))
    return isUnknown && members(member(params, 'arguments')).length > 0
  }

  /** Learns from any frame, for a proxy that does not pair answers with requests. */
  overhear(frame: Buffer): void {
    if (frame.includes(MARK)) this.learn('tools/list', member(frame.toString(), 'result') ?? '{}')
  }

  /** The headers of a request whose body has been changed. Those of a tool that we have not seen listed stay. */
  refreshed<Value>(headers: Record<string, Value>, body: string): Record<string, Value | string> {
    const method = stringAt(body, 'method')
    const params = member(body, 'params')
    if (method === undefined || !Object.keys(headers).some((name) => /^mcp-method$/i.test(name))) return headers
    const isListed = this.mirrors.has(stringAt(params, 'name'))
    const stale = isListed ? /^mcp-(?:method|name|param-.*)$/i : /^mcp-(?:method|name)$/i
    const kept = Object.entries(headers).filter(([name]) => !stale.test(name))
    return { ...Object.fromEntries(kept), ...this.of(method, params) }
  }

  /** Tells a server how a request's headers differ from its body, if they do. */
  mismatchIn(given: IncomingHttpHeaders, method: string, params: JsonText | undefined): string | undefined {
    const expected = this.of(method, params)
    const mirrors = this.mirrorsFor(method, params)
    for (const name of new Set([...Object.keys(expected), ...mirrors.map(({ header }) => `Mcp-Param-${header}`)])) {
      const wanted = expected[name]
      const header = given[name.toLowerCase()]?.toString()
      if (header === undefined && wanted !== undefined) return `${name} is missing.`
      if (header === undefined) continue
      const path = mirrors.find((mirror) => name === `Mcp-Param-${mirror.header}`)?.path
      const number = path && numberAt(params, 'arguments', ...path)
      const isSame =
        number === undefined ? wanted && valueIn(header) === valueIn(wanted) : Number(valueIn(header)) === number
      if (!isSame && header !== wanted) return `${name} does not match the body.`
    }
    return undefined
  }

  of(method: string, params: JsonText | undefined): Record<string, string> {
    const headers: Record<string, string> = { 'Mcp-Method': headerValue(method) }
    const key = NAMED_BY.get(method)
    const name = key === undefined ? undefined : stringAt(params, key)
    if (name !== undefined) headers['Mcp-Name'] = headerValue(name)
    for (const { header, path } of this.mirrorsFor(method, params)) {
      const value = member(params, 'arguments', ...path) ?? 'null'
      if (!/^[n[{]/.test(value)) headers[`Mcp-Param-${header}`] = headerValue(stringAt(value) ?? value)
    }
    return headers
  }

  private mirrorsFor(method: string, params: JsonText | undefined): Mirror[] {
    return method === 'tools/call' ? (this.mirrors.get(stringAt(params, 'name')) ?? []) : []
  }
}
