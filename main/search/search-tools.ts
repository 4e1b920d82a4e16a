/** The two tools through which a model reaches all the others, loading only the schemas that it needs. */
import { createHash } from 'node:crypto'
import { type JsonText, member, numberAt, objectText, quote, stringAt } from '@shared/json/text'
import type { IndexedTool, ToolIndex } from './tool-index'

const FOUND = { usual: 5, most: 20 }

export const SEARCH_TOOLS: JsonText[] = [
  {
    name: 'search_tools',
    description: 'Finds tools for a task, with their input schemas. Use it before call_tool.',
    inputSchema: {
      type: 'object',
      properties: {
        query: { type: 'string', description: 'What you want to do, in a few words' },
        limit: { type: 'integer', minimum: 1, maximum: FOUND.most },
      },
      required: ['query'],
    },
    annotations: { readOnlyHint: true },
  },
  {
    name: 'call_tool',
    description: 'Calls a tool that search_tools has found.',
    inputSchema: {
      type: 'object',
      properties: { name: { type: 'string' }, arguments: { type: 'object' } },
      required: ['name'],
    },
  },
].map((tool) => JSON.stringify(tool))

const prefixOf = (server: string): string => `${server.replace(/[^\w-]+/g, '-')}__`

/**
 * The prefix of each server's tool names. Models take only Latin letters there, so a name that has none, or that
 * would be spelt like another, gets a digest of itself.
 */
export function prefixesOf(servers: string[]): Map<string, string> {
  return new Map(
    servers.map((server) => {
      const plain = prefixOf(server)
      const isShared = plain !== `${server}__` && servers.some((other) => other !== server && prefixOf(other) === plain)
      if (!isShared && /[a-z\d]/i.test(plain)) return [server, plain]
      const stem = plain.replace(/^[-_]+|[-_]+$/g, '') || 'server'
      return [server, `${stem}-${createHash('sha256').update(server).digest('hex').slice(0, 6)}__`]
    }),
  )
}

/** A tool's name with its server's usual prefix. It is for reading and filtering: two tools may have the same. */
export const qualified = ({ server, name }: Pick<IndexedTool, 'server' | 'name'>): string => prefixOf(server) + name

export const textResult = (text: string, isError = false): JsonText =>
  JSON.stringify({ content: [{ type: 'text', text }], isError: isError || undefined })

export function searchResult(
  index: ToolIndex,
  args: JsonText | undefined,
  nameOf: (tool: IndexedTool) => string,
): JsonText {
  const query = stringAt(args, 'query')
  if (query === undefined) return textResult('Give a "query": what you want to do, in a few words.', true)
  const limit = Math.floor(numberAt(args, 'limit') ?? FOUND.usual)
  const found = index.search(query, Math.max(1, Math.min(limit, FOUND.most)))
  const described = found.map((tool) =>
    objectText({
      name: quote(nameOf(tool)),
      description: quote(tool.description),
      inputSchema: member(tool.json, 'inputSchema'),
    }),
  )
  return textResult(found.length > 0 ? `[${described.join(',')}]` : 'No tool matches. Try other words.')
}
