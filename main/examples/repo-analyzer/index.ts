import { McpServer } from '@modelcontextprotocol/server'
import { z } from 'zod'
import { version } from '../../../package.json'
import { structuredResult } from '../results'
import { analysisSchema, analyzeCodebase, DEFAULT_EXCLUDES, LANGUAGES } from './codebase'
import { dependenciesSchema, findDependencies } from './dependencies'

const annotations = { readOnlyHint: true, openWorldHint: false }
const path = z.string().describe("The repository's root folder, absolute or from the server's working folder")

export function repoAnalyzer(): McpServer {
  const server = new McpServer(
    { name: 'repo-analyzer', version },
    { instructions: 'Measures source folders on this computer. It reads files and changes none.' },
  )

  server.registerTool(
    'analyze_codebase',
    {
      description:
        'Counts the files, lines and blank lines of each language in a folder, and its TODO and FIXME marks.',
      inputSchema: z.object({
        path,
        exclude: z.array(z.string()).default(DEFAULT_EXCLUDES).describe('Names or paths to leave out; * is a wildcard'),
      }),
      outputSchema: analysisSchema,
      annotations,
    },
    async ({ path, exclude }, { mcpReq }) => {
      const progressToken = mcpReq._meta?.progressToken
      const report = async (progress: number, total: number): Promise<void> => {
        if (progressToken === undefined) return
        await mcpReq.notify({ method: 'notifications/progress', params: { progressToken, progress, total } })
      }
      return structuredResult(await analyzeCodebase(path, exclude, mcpReq.signal, report))
    },
  )

  server.registerTool(
    'find_dependencies',
    {
      description: 'Lists dependencies and versions from package.json, requirements.txt, pyproject.toml and go.mod.',
      inputSchema: z.object({ path }),
      outputSchema: dependenciesSchema,
      annotations,
    },
    async ({ path }) => structuredResult(await findDependencies(path)),
  )

  server.registerResource(
    'languages',
    'repo-analyzer://languages',
    { description: 'The languages that are counted, with their file endings.', mimeType: 'application/json' },
    (uri) => ({ contents: [{ uri: uri.href, mimeType: 'application/json', text: JSON.stringify(LANGUAGES) }] }),
  )

  server.registerPrompt(
    'review_repository',
    { description: 'Asks for a short health review of a repository.', argsSchema: z.object({ path }) },
    ({ path }) => {
      const text = `Run analyze_codebase and find_dependencies on ${path}. Then name its three main maintenance risks.`
      return { messages: [{ role: 'user', content: { type: 'text', text } }] }
    },
  )
  return server
}
