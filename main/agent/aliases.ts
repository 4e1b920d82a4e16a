import { createHash } from 'node:crypto'
import { prefixesOf } from '../search/search-tools'
import type { IndexedTool } from '../search/tool-index'

const MAX_LENGTH = 64

/** The names by which a model knows tools. Each leads back to exactly one tool of one server. */
export class Aliases {
  readonly tools = new Map<string, IndexedTool>()
  private readonly names = new Map<string, string>()

  constructor(tools: IndexedTool[]) {
    const prefixes = prefixesOf([...new Set(tools.map(({ server }) => server))])
    for (const tool of tools) {
      const full = prefixes.get(tool.server) + tool.name
      // Model APIs take fewer characters than MCP does, and Gemini's wants a letter first.
      const plain = full.replace(/[^\w-]/g, '_').replace(/^(?=[\d-])/, '_')
      const digest = createHash('sha256').update(identityOf(tool.server, tool.name)).digest('hex').slice(0, 8)
      const isUsable = plain.length <= MAX_LENGTH && !this.tools.has(plain)
      const alias = isUsable ? plain : `${plain.slice(0, MAX_LENGTH - digest.length - 1)}_${digest}`
      this.tools.set(alias, tool)
      this.names.set(identityOf(tool.server, tool.name), alias)
    }
  }

  readonly of = ({ server, name }: IndexedTool): string => this.names.get(identityOf(server, name)) ?? ''
}

/** No two tools share this, so an approval is kept under it. */
export const identityOf = (server: string, tool: string): string => JSON.stringify([server, tool])
