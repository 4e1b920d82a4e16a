/** Servers that run, and that no host can use. The official client shows that each is broken. */
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { describe, expect } from 'vitest'
import { fixture, freePort, until } from '../../support'
import { onNode, test } from '../box'

const SERVER = fixture('mistaken-server.mjs')
/** Most of these servers never answer, so this is waited for in full. It leaves a busy machine time to start them. */
const SECONDS = 5
const QUICK = ['--protocol', '2025-11-25', '--timeout', String(SECONDS)]

async function checked(box, target) {
  const { code, stdout, stderr } = await box.cli(['check', '--json', ...QUICK, ...target])
  return { code, stderr, ...JSON.parse(stdout) }
}

/** Whether the official client lists the tools without reporting an error. */
async function worksForOfficialClient(transport) {
  const client = new Client({ name: 'host', version: '1' })
  const errors = []
  client.onerror = (error) => errors.push(error)
  const options = { timeout: SECONDS * 1000 }
  try {
    await client.connect(transport, options)
    await client.listTools(undefined, options)
    return errors.length === 0
  } catch {
    return false
  } finally {
    await client.close()
  }
}

const overStdio = (...args) => new StdioClientTransport({ command: process.execPath, args, stderr: 'ignore' })

describe.concurrent('the first line names the cause', () => {
  test.for([
    ['no-line-feed', 'no-line-feed', /no line feed/],
    ['writes-headers', 'content-length-framing', /Content-Length/],
    ['reads-headers', 'content-length-framing', /Content-Length/],
    ['indented', 'answer-over-several-lines', /several lines/],
    ['as-python', 'answer-not-json', /not JSON/],
    ['after-prompt', 'answer-not-json', /"tides>" before it/],
    ['on-stderr', 'answer-on-stderr', /stderr/],
    ['own-id', 'answer-with-wrong-id', /the id 77, and the request had the id 1/],
    ['unflushed', 'unflushed-stdout', /buffer/],
    ['answers-notifications', 'notification-answered', /answers notifications\/initialized/],
    ['no-initialize', 'initialize-not-known', /does not know initialize/],
    ['one-revision', 'revision-mismatch', /Unsupported protocol version: 2025-11-25/],
  ])('on stdio: %s', async ([mistake, name, cause], { box }) => {
    const [report, works] = await Promise.all([
      checked(box, onNode(SERVER, mistake)),
      worksForOfficialClient(overStdio(SERVER, mistake)),
    ])
    expect(works).toBe(false)
    expect(report).toMatchObject({ code: 1, diagnosis: { name, isGuess: false } })
    expect(report.verdict.reason).toMatch(cause)
    expect(report.findings[0]).toMatchObject({ severity: 'error', fix: report.diagnosis.fix })
    expect(JSON.stringify(report.findings)).not.toContain('Answer on every path')
    // The session alone tells the same, with what the experiment showed.
    const again = JSON.parse((await box.cli(['check', '--json', 'last'])).stdout)
    expect(again.diagnosis).toEqual(report.diagnosis)
  })

  test.for([
    ['forgets-session', 'session-refused-at-once', 'HTTP 404: Session not found.'],
    ['loses-header', 'session-refused-at-once', 'HTTP 400: Missing session ID.'],
    ['hides-session', 'session-id-not-given', 'HTTP 400: Missing session ID.'],
    ['refuses-notifications', 'notification-refused', 'HTTP 400: Missing id.'],
    ['one-at-a-time', 'one-request-at-a-time', 'Wirescope tried closing the GET'],
  ])('over HTTP: %s', async ([mistake, name, words], { box }) => {
    const { url } = await box.serve([SERVER, mistake, 'http'])
    const report = await checked(box, ['--url', url])
    expect(report).toMatchObject({ code: 1, diagnosis: { name, isGuess: false } })
    expect(report.diagnosis.evidence.join('\n')).toContain(words)
    expect(report.findings.filter(({ evidence }) => evidence)).toHaveLength(1)
    expect(await worksForOfficialClient(new StreamableHTTPClientTransport(new URL(url)))).toBe(false)
  })

  test('an HTTP server that is run as a command is told by its address', async ({ box }) => {
    const { code, stderr } = await box.cli(['list', ...QUICK, ...onNode(SERVER, 'none', 'http')])
    const [cause, fix] = stderr.split('\n')
    const url = /^\[stderr\] Listening on (\S+)/m.exec(stderr)[1]
    expect(code).toBe(1)
    expect(cause).toBe(`The server listens for HTTP on ${new URL(url).host}, and does not read messages from stdin.`)
    expect(fix).toContain(`by its URL, ${url}.`)
  })

  test.runIf(process.platform === 'linux')(
    'an HTTP server that says nothing is told by its port, also behind a launcher',
    async ({ box }) => {
      const port = await freePort()
      const launcher = ['sh', '-c', '"$@"; exit', 'sh', process.execPath, SERVER, 'quiet', 'http']
      const { stderr } = await box.cli(['list', ...QUICK, '--env', `PORT=${port}`, '--', ...launcher])
      const { diagnosis } = JSON.parse((await box.cli(['check', '--json', 'last'])).stdout)
      expect(diagnosis).toMatchObject({ name: 'listens-on-a-port', isGuess: true })
      expect(diagnosis.fix).toContain(`http://127.0.0.1:${port}/mcp`)
      expect(stderr.split('\n')[0]).toContain(diagnosis.cause)
    },
  )

  test('a port that the server names for another use is not taken for its own', async ({ box }) => {
    const script = `http.createServer().listen(0, '127.0.0.1', function () {
      console.error('Metrics at 127.0.0.1:' + this.address().port)
    })`
    const { stderr } = await box.cli(['list', ...QUICK, ...onNode('-e', script)])
    expect(stderr).toContain('Metrics at')
    expect(stderr).toMatch(/^The server started, but initialize got no answer/)
  })

  test('the stderr of a failed start follows its cause, once, without secrets', async ({ box }) => {
    const dying = box.write(
      'dying.cjs',
      `console.error('Error: the key', process.argv[3], 'is revoked'); process.exit(1)`,
    )
    const { stderr } = await box.cli(['list', ...onNode(dying, '--api-key', 'harbour-4711')])
    expect(stderr.split('\n')[0]).toContain('is revoked')
    expect(stderr.match(/^\[stderr\].*/gm)).toEqual(['[stderr] Error: the key *** is revoked'])
  })

  test('a server that cannot be reached has its diagnosis in the JSON, and the exit code 2', async ({ box }) => {
    const { code, diagnosis, stderr } = await checked(box, ['--', 'no-such-command'])
    expect([code, diagnosis.name]).toEqual([2, 'command-not-found'])
    expect(stderr.split('\n')[0]).toBe(diagnosis.cause)
  })

  test('a cause that is plain is told long before the timeout', async ({ box }) => {
    const { child, stderr } = box.start(['list', ...onNode(SERVER, 'none', 'http')])
    await until(() => stderr().includes('Still waiting. A guess: The server listens for HTTP'))
    expect(child.exitCode).toBe(null)
  })

  test('the same server without a mistake works for both, and gets no diagnosis', async ({ box }) => {
    expect(await worksForOfficialClient(overStdio(SERVER, 'none'))).toBe(true)
    const { url } = await box.serve([SERVER, 'none', 'http'])
    for (const target of [onNode(SERVER, 'none'), ['--url', url]]) {
      const { code, diagnosis, findings } = await checked(box, target)
      expect({ code, diagnosis, findings }).toEqual({ code: 0, diagnosis: undefined, findings: [] })
    }
  })

  test('an experiment that fails is told, and rules its cause out', async ({ box }) => {
    const { diagnosis, stderr } = await checked(box, onNode(SERVER, 'silent'))
    expect(stderr).toContain('To find the cause, Wirescope is starting it again')
    expect(diagnosis.name).toBe('unknown')
    expect(diagnosis.evidence.at(-1)).toMatch(/Content-Length framing: no answer came/)
  })

  test('a command that tries no experiment calls its guess a guess', async ({ box }) => {
    const { stderr } = await box.cli(['list', ...QUICK, ...onNode(SERVER, 'unflushed')])
    expect(stderr).toMatch(/^A guess: The server holds its answers in a buffer.*\nFix: Flush/)
  })

  test('a first request that fails after the handshake leads with the cause too', async ({ box }) => {
    const { url } = await box.serve([SERVER, 'forgets-session', 'http'])
    const { code, stderr } = await box.cli(['list', '--url', url])
    expect(code).toBe(1)
    expect(stderr).toMatch(/^The server gave a session id, and refused that same id/)
  })

  test('a crash in a call names the call and the error, live and in its session', async ({ box }) => {
    const cause = /exited with code 1 during tools\/call tide: TypeError: harbour.depth is not a function/
    expect((await box.cli(['call', 'tide', ...onNode(SERVER, 'crashes-in-call')])).stderr).toMatch(cause)
    const { stdout } = await box.cli(['check', 'last'])
    expect(stdout.split('\n')[0]).toMatch(cause)
    expect(stdout).toMatch(/1 error, 0 warnings/)
  })

  test('a call that is never answered can still be muted', async ({ box }) => {
    await box.cli(['call', 'tide', ...QUICK, ...onNode(SERVER, 'forgets-call')])
    const { findings } = JSON.parse((await box.cli(['check', '--json', 'last'])).stdout)
    expect(findings).toMatchObject([{ rule: 'unanswered-request', subject: 'tools/call tide', severity: 'warning' }])
    expect((await box.cli(['check', 'last', '--mute', 'unanswered-request'])).code).toBe(0)
  })
})
