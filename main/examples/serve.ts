import { toNodeHandler } from '@modelcontextprotocol/node'
import { createMcpHandler, type McpServer } from '@modelcontextprotocol/server'
import { serveStdio } from '@modelcontextprotocol/server/stdio'
import { UserError } from '@shared/errors'
import { bears, digestOf } from '../server/bearer'
import { listenOnLoopback } from '../transport/loopback'
import { devAssistant } from './dev-assistant'
import { repoAnalyzer } from './repo-analyzer'

const EXAMPLES = new Map<string, (root: string) => McpServer>([
  ['repo-analyzer', repoAnalyzer],
  ['dev-assistant', devAssistant],
])

/** Serves an example to clients of either era: on stdio, or with a port on loopback HTTP. */
export async function serveExample(name: string, { port, root = '.' }: { port?: number; root?: string }): Promise<0> {
  const example = EXAMPLES.get(name)
  if (!example) throw new UserError(`There is no example "${name}". Choose from: ${[...EXAMPLES.keys()].join(', ')}.`)
  const make = (): McpServer => example(root)
  if (port === undefined) {
    serveStdio(make)
    return 0
  }

  const token = process.env.EXAMPLE_TOKEN
  const handle = toNodeHandler(createMcpHandler(make))
  const { url } = await listenOnLoopback(port, (request, response) => {
    if (!token || bears(request, digestOf(token))) void handle(request, response)
    else response.writeHead(401, { 'WWW-Authenticate': 'Bearer' }).end()
  })
  console.error(`${name} is listening on ${url}`)
  return 0
}
