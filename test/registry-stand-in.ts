/** The read API of an MCP registry, on loopback. It has 120 servers, and gives at most 50 on a page. */
import { createServer } from 'node:http'

const OFFICIAL = 'io.modelcontextprotocol.registry/official'
const entries = Array.from({ length: 120 }, (_, at) => ({
  server: {
    name: `com.example/${at % 2 ? 'weather' : 'files'}-${at}`,
    description: `Server \u001b[31m${at}`,
    version: '1.0.2',
    packages: [
      {
        registryType: 'npm',
        identifier: `@example/server-${at}`,
        version: '1.0.2',
        transport: { type: 'stdio' },
        environmentVariables: [{ name: 'API_KEY', isSecret: true, isRequired: true }],
      },
    ],
  },
  _meta: { [OFFICIAL]: { status: at === 1 ? 'deprecated' : 'active', isLatest: true } },
}))

function answerTo({ pathname, searchParams: query }, { authorization }) {
  const [, base, name, version] = /^(\/\w+)?\/v0\.1\/servers(?:\/([^/]+)\/versions\/([^/]+))?$/.exec(pathname) ?? []
  if (base === '/broken') return [500, { error: 'The database is away' }]
  if (base === '/page') return [200, '<html>']
  if (base === '/private' && authorization !== 'Bearer team') return [401, { error: 'Invalid or expired token' }]
  if (name) {
    const found = entries.find(
      ({ server }) => server.name === decodeURIComponent(name) && ['latest', server.version].includes(version),
    )
    return found ? [200, found] : [404, { error: 'Server not found' }]
  }
  const matching = entries.filter(({ server }) => server.name.includes(query.get('search') ?? ''))
  const from = matching.findIndex(({ server }) => `${server.name}:${server.version}` === query.get('cursor')) + 1
  const servers = matching.slice(from, from + Math.min(50, Number(query.get('limit') ?? 30)))
  const last = from + servers.length < matching.length && servers.at(-1).server
  return [
    200,
    { servers, metadata: { count: servers.length, nextCursor: last ? `${last.name}:${last.version}` : undefined } },
  ]
}

export async function registryStandIn(box) {
  const asked = []
  const server = createServer(({ url, headers }, response) => {
    asked.push(url)
    const [status, body] = answerTo(new URL(url, 'http://stand-in'), headers)
    response
      .writeHead(status, { 'Content-Type': 'application/json' })
      .end(typeof body === 'string' ? body : JSON.stringify(body))
  })
  return { url: `http://127.0.0.1:${await box.listen(server)}`, asked }
}
