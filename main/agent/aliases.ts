import { createHash } from 'node:crypto'
import { prefixesOf } from '../search/search-tools'
import type { IndexedTool } from '../search/tool-index'

const LONGEST = 64

/** The names by which a model knows tools. Each leads back to exactly one tool of one server. */
export class Aliases {
  private readonly tools = new Map<string, IndexedTool>()
  private readonly names = new Map<string, string>()

  constructor(tools: IndexedTool[]) {
    const prefixes = prefixesOf([...new Set(tools.map(({ server }) => server))])
    for (const tool of tools.filter((one) => !this.names.has(identityOf(one)))) {
      const full = prefixes.get(tool.server) + tool.name
      // Model APIs take fewer characters than MCP does, and Gemini's wants a letter first.
      const plain = full.replace(/[^\w-]/g, '_').replace(/^(?=[\d-])/, '_')
      const digest = createHash('sha256').update(identityOf(tool)).digest('hex').slice(0, 8)
      const isClear = plain.length <= LONGEST && !this.tools.has(plain)
      const alias = isClear ? plain : `${plain.slice(0, LONGEST - digest.length - 1)}_${digest}`
      this.tools.set(alias, tool)
      this.names.set(identityOf(tool), alias)
    }
  }

  readonly of = (tool: IndexedTool): string => this.names.get(identityOf(tool)) ?? ''

  toolOf(alias: string): IndexedTool | undefined {
    return this.tools.get(alias)
  }
}

/** What is approved and called. Unlike a name that is made for the model, no two tools share it. */
export const identityOf = ({ server, name }: { server?: string; name?: string }): string =>
  JSON.stringify([server, name])
