import { createMcpHandler, type McpServer } from '@modelcontextprotocol/server'
import { toNodeHandler } from '@modelcontextprotocol/node'
import { serveStdio } from '@modelcontextprotocol/server/stdio'
import { UserError } from '@shared/errors'
import { listenOnLoopback } from '../serve/loopback'
import { repoAnalyzer } from './repo-analyzer'

const EXAMPLES = new Map<string, () => McpServer>([['repo-analyzer', repoAnalyzer]])

/** Serves an example to clients of either era: on stdio, or with a port on loopback HTTP. */
export async function serveExample(name: string, { port }: { port?: number }): Promise<0> {
  const make = EXAMPLES.get(name)
  if (!make) throw new UserError(`There is no example "${name}". Choose from: ${[...EXAMPLES.keys()].join(', ')}.`)
  if (port === undefined) serveStdio(make)
  else {
    const handle = toNodeHandler(createMcpHandler(make))
    const { url } = await listenOnLoopback(port, (request, response) => void handle(request, response))
    console.error(`${name} is listening on ${url}`)
  }
  return 0
}
