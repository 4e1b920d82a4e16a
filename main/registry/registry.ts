/** An MCP registry's read API, version 0.1. */
import { UserError } from '@shared/errors'
import { oneLine } from '@shared/format'
import { elements, type JsonText, member, stringAt } from '@shared/json/text'
import { isJsonObject, tryParseJson } from '@shared/json/value'
import { OFFICIAL_REGISTRY, type RegistryPage, type RegistryServer } from '@shared/registry'
import { isWebUrl } from '@shared/url'
import { fetchOnce } from '../transport/fetch-once'

const PAGE_SIZE = 50
const WAIT_MS = 20_000

async function get(address: string, path: string, query: Record<string, string | undefined> = {}): Promise<JsonText> {
  if (!isWebUrl(address))
    throw new UserError(`"${address}" is not a registry’s address. It should look like ${OFFICIAL_REGISTRY}.`)
  const url = new URL(address)
  url.pathname = `${url.pathname.replace(/(?:\/v0(?:\.1)?(?:\/servers)?)?\/?$/, '')}/v0.1/servers${path}`
  url.search = ''
  for (const [name, value] of Object.entries(query)) if (value) url.searchParams.set(name, value)
  // A company's token is never shown to the public registry.
  const token = url.origin === OFFICIAL_REGISTRY ? undefined : process.env.WIRESCOPE_REGISTRY_TOKEN
  const headers = { Accept: 'application/json', ...(token && { Authorization: `Bearer ${token}` }) }
  const answer = await fetchOnce(url.href, { method: 'GET', headers }, WAIT_MS)
  const { status } = answer
  const text = new TextDecoder().decode(answer.body).trim()
  const isJson = isJsonObject(tryParseJson(text))
  if (status === 200 && isJson) return text
  if (status === 200)
    throw new UserError(`${url.origin}${url.pathname} did not answer with JSON. Is it an MCP registry?`)
  const said = isJson ? (stringAt(text, 'error') ?? stringAt(text, 'detail') ?? stringAt(text, 'title')) : undefined
  const words = [`The registry at ${url.host} answered with HTTP ${status}.`, said?.replace(/\.?$/, '.')]
  if (answer.headers.location) words.push(`It has moved to ${answer.headers.location}`)
  else if (status === 401 || status === 403) words.push('If it wants a token, set WIRESCOPE_REGISTRY_TOKEN.')
  throw new UserError(oneLine(words.filter(Boolean).join(' '), 600))
}

function serverIn(entry: JsonText): RegistryServer {
  const json = member(entry, 'server') ?? entry
  const [name = '(no name)', title, description, version] = ['name', 'title', 'description', 'version'].map((key) =>
    stringAt(json, key),
  )
  const status = stringAt(entry, '_meta', 'io.modelcontextprotocol.registry/official', 'status')
  return { name, title, description, version, status: status === 'active' ? undefined : status, json }
}

export async function searchRegistry(address: string, search: string, cursor?: string): Promise<RegistryPage> {
  const page = await get(address, '', { version: 'latest', limit: String(PAGE_SIZE), search, cursor })
  const servers = member(page, 'servers')
  if (servers?.[0] !== '[' && servers !== 'null')
    throw new UserError('The answer has no "servers". Is it an MCP registry?')
  const nextCursor = stringAt(page, 'metadata', 'nextCursor') || undefined
  if (cursor && nextCursor === cursor)
    throw new UserError('The registry gave the same cursor again, so its pages go round in a loop.')
  return { servers: elements(servers).map(serverIn), nextCursor }
}

/** `wanted` is a name, or NAME@VERSION. */
export async function serverFromRegistry(address: string, wanted: string): Promise<RegistryServer> {
  const [, name = '', version = 'latest'] = /^(.+?)(?:@([^@/]+))?$/s.exec(wanted) ?? []
  return serverIn(await get(address, `/${encodeURIComponent(name)}/versions/${encodeURIComponent(version)}`))
}
