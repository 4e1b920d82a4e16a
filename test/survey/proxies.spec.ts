/** FastMCP and the official server behind a real nginx, set up as in the reports of users. Each is then mended as its fix says. */
import { existsSync } from 'node:fs'
import { expect, test } from '../e2e/app'
import { freePort, isListening, until } from '../support'
import { certificate } from '../tls'

const SERVER = `import asyncio, sys, uvicorn
from fastmcp import FastMCP
from mcp.server.fastmcp import FastMCP as SdkServer
from starlette.applications import Starlette
from starlette.routing import Mount

async def tide(seconds: float = 0) -> str:
    """Gives the tide."""
    await asyncio.sleep(seconds)
    return "high"

mcp, sdk = FastMCP("tides"), SdkServer("tides")
mcp.tool(tide)
sdk.tool()(tide)

def mounted(path, has_lifespan):
    inner = mcp.http_app()
    return Starlette(routes=[Mount(path, inner)], lifespan=inner.lifespan if has_lifespan else None)

APPS = {
    "plain": mcp.http_app,
    "json": lambda: mcp.http_app(json_response=True),
    "sse": lambda: mcp.http_app(transport="sse"),
    "guarded": sdk.streamable_http_app,
    "mounted": lambda: mounted("/mcp", True),
    "no-lifespan": lambda: mounted("/", False),
}
uvicorn.run(APPS[sys.argv[1]](), host="127.0.0.1", port=int(sys.argv[2]), root_path="".join(sys.argv[3:]))
`

async function fastMcp(box, app, ...rootPath) {
  const port = await freePort()
  const args = [box.write('tides.py', SERVER), app, String(port), ...rootPath]
  const { child } = box.spawn(process.env.FASTMCP_PYTHON, args, { env: { FASTMCP_CHECK_FOR_UPDATES: 'off' } })
  await expect.poll(() => isListening(port), { timeout: 90_000 }).toBe(true)
  return { child, origin: `http://127.0.0.1:${port}` }
}

/** `directives` are those of its one `server`. Gives its host and port. */
async function nginx(box, directives, { listen = '', upstreams = '' } = {}) {
  const port = await freePort()
  const folders = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((kind) => `${kind}_temp_path ${box.dir};`)
  const config = `daemon off; master_process off; user root; pid ${port}.pid; events {}
http { access_log off; ${folders.join(' ')} ${upstreams} server { listen 127.0.0.1:${port} ${listen}; ${directives} } }`
  const { child, stderr } = box.spawn(process.env.NGINX, [
    '-p',
    box.dir,
    '-e',
    'stderr',
    '-c',
    box.write(`${port}.conf`, config),
  ])
  await until(() => (child.exitCode === null ? isListening(port) : Promise.reject(new Error(stderr()))))
  return `127.0.0.1:${port}`
}

const passTo = (box, origin, more = '', options) => nginx(box, `location / { proxy_pass ${origin}; ${more} }`, options)

/** Gives all that the command says, whose first line must name the cause. */
async function expectCause(box, url, cause, fix, ...flags) {
  const { stderr, code } = await box.cli(['list', '--url', url, ...flags])
  expect(code).not.toBe(0)
  expect(
    stderr
      .split('\n')
      .filter((line) => !line.startsWith('[oauth]'))
      .slice(0, 2),
  ).toEqual([expect.stringMatching(cause), expect.stringMatching(fix)])
  return stderr
}

const callTide = (box, url, seconds = 0, ...flags) =>
  box.cli(['call', 'tide', '--args', JSON.stringify({ seconds }), '--url', url, ...flags])

async function expectToWork(box, url, ...flags) {
  expect(await callTide(box, url, 0, ...flags)).toMatchObject({ code: 0, stdout: expect.stringContaining('high') })
}

test.describe.configure({ timeout: 300_000 })

test('the Python SDK refuses the Host and the Origin that a proxy sends', async ({ box }) => {
  const { origin } = await fastMcp(box, 'guarded')
  const named = await passTo(box, origin, 'proxy_set_header Host mcp.example;')
  await expectCause(box, `http://${named}/mcp`, /refuses the Host header that the proxy \(nginx/, /allowed_hosts/)
  await expectCause(
    box,
    `${origin}/mcp`,
    /refuses the Origin/,
    /https:\/\/desk\.example/,
    '--header',
    'Origin: https://desk.example',
  )
  await expectToWork(box, `http://${await passTo(box, origin)}/mcp`)
})

test('HTTP+SSE lacks the proxy’s prefix until uvicorn is told it', async ({ box }) => {
  const behindPrefix = async ({ origin }) =>
    `http://${await nginx(box, `root /nowhere; location /tools/ { proxy_pass ${origin}/; }`)}/tools/sse`
  const server = await fastMcp(box, 'sse')
  await expectCause(box, await behindPrefix(server), /without the prefix \/tools/, /--root-path \/tools/)
  await expectCause(box, `${server.origin}/sse`, /^Wirescope spoke/, /transport to sse/, '--transport', 'http')
  await expectToWork(box, await behindPrefix(await fastMcp(box, 'sse', '/tools')))
})

test('an app that is mounted at /mcp is found at the address that the fix gives', async ({ box }) => {
  const { origin } = await fastMcp(box, 'mounted')
  const fix = await expectCause(box, `${origin}/mcp`, /no MCP endpoint/, /mounted at \/mcp/)
  await expectToWork(box, /try (\S+),/.exec(fix)[1])
})

test('an app that is mounted without its lifespan', async ({ box }) => {
  const { origin } = await fastMcp(box, 'no-lifespan')
  await expectCause(box, `${origin}/mcp`, /HTTP 500/, /lifespan=mcp_app\.lifespan/)
})

test('TLS at the proxy: a redirect to http, http to its port, and a client certificate', async ({ box }) => {
  const { origin } = await fastMcp(box, 'plain')
  certificate(box, 'own')
  const tls = `ssl_certificate ${box.path('own.pem')}; ssl_certificate_key ${box.path('own.key')};`
  const location = `location / { proxy_pass ${origin}; proxy_set_header Host $http_host; }`
  const place = await nginx(box, `${tls} ${location}`, { listen: 'ssl' })
  const ca = ['--ca', 'own.pem']
  const fix = await expectCause(box, `https://${place}/mcp/`, /another scheme/, /X-Forwarded-Proto/, ...ca)
  await expectToWork(box, /Use (\S+),/.exec(fix)[1], ...ca)
  await expectCause(box, `http://${place}/mcp`, /speaks TLS/, `Use https://${place}/mcp`)
  await expectCause(box, `${origin.replace('http', 'https')}/mcp`, /does not speak TLS/, `Use ${origin}/mcp`)
  const verifying = `ssl_client_certificate ${box.path('own.pem')}; ssl_verify_client on;`
  const strict = await nginx(box, `${tls} ${verifying} ${location}`, { listen: 'ssl' })
  await expectCause(box, `https://${strict}/mcp`, /wants a client certificate/, /--cert/, ...ca)
  await expectCause(box, `${origin}/mcp`, /^Wirescope spoke/, /transport to http/, '--transport', 'sse')
})

test('the proxy’s read timeout, its password, its limit, and a server that is killed', async ({ box }) => {
  const [streaming, waiting] = await Promise.all([fastMcp(box, 'plain'), fastMcp(box, 'json')])
  const impatient = async ({ origin }) => `http://${await passTo(box, origin, 'proxy_read_timeout 3s;')}/mcp`
  expect((await callTide(box, await impatient(streaming), 10)).stderr).toMatch(
    /^A guess: .* was cut .*nginx.*\nFix: .*proxy_read_timeout/,
  )
  expect((await callTide(box, await impatient(waiting), 10)).stderr).toMatch(
    /^The proxy \(nginx.* stopped waiting .*tools\/call tide/,
  )
  const locked = await passTo(box, streaming.origin, 'auth_basic staff; auth_basic_user_file /dev/null;')
  await expectCause(box, `http://${locked}/mcp`, /wants Basic authentication/, /Authorization header/)
  await expectCause(
    box,
    `http://${await passTo(box, streaming.origin, 'client_max_body_size 10;')}/mcp`,
    /over the limit/,
    /client_max_body_size/,
  )

  const proxy = await passTo(box, waiting.origin)
  const calling = box.start(
    ['call', 'tide', '--args', '{"seconds":60}', '--url', `${waiting.origin}/mcp`, '--record', 'killed.jsonl'],
    { input: '' },
  )
  await expect
    .poll(() => existsSync(box.path('killed.jsonl')) && box.read('killed.jsonl'))
    .toEqual(expect.stringContaining('tools/call'))
  waiting.child.kill('SIGKILL')
  const { stderr } = await calling.done
  expect(stderr).toMatch(/having answered before/)
  expect(stderr).not.toContain('https')
  await expectCause(box, `http://${proxy}/mcp`, /nginx.* gets no answer/, /server runs/)
})

test('two workers that do not share their sessions', async ({ box }) => {
  const workers = await Promise.all([fastMcp(box, 'plain'), fastMcp(box, 'plain')])
  const upstreams = `upstream workers { ${workers.map(({ origin }) => `server ${new URL(origin).host};`).join(' ')} }`
  const url = `http://${await passTo(box, 'http://workers', '', { upstreams })}/mcp`
  await expectCause(box, url, /session/, /workers.*stateless/)
})

test('nginx buffers the official server’s event stream until that is turned off', async ({ box }) => {
  const { origin } = new URL((await box.everything('sse')).url)
  const compressing = await passTo(
    box,
    origin,
    'gzip on; gzip_types text/event-stream; proxy_ignore_headers X-Accel-Buffering;',
  )
  await expectCause(box, `http://${compressing}/sse`, /in a buffer/, /proxy_buffering off/, '--timeout', '8')
  const direct = await passTo(box, origin, 'proxy_buffering off;')
  expect((await box.cli(['list', '--url', `http://${direct}/sse`])).code).toBe(0)
})
