/** The edit-and-run loop on a Python server, and debugpy with a client that speaks its protocol. */
import { connect } from 'node:net'
import { editableFastMcp } from '../editable'
import { expect, test } from '../e2e/app'
import { until } from '../support'

/** The least of the Debug Adapter Protocol that attaching takes. */
async function debugClient(box, port) {
  const socket = await until(
    () =>
      new Promise((done) => {
        const attempt = connect(port, '127.0.0.1', () => done(attempt)).on('error', () => done(undefined))
      }),
  )
  box.cleanups.push(() => socket.destroy())
  let [heard, seq] = ['', 0]
  // debugpy keeps its port until its client has left, as an editor does when the program has ended.
  socket.on('data', (chunk) => (heard += chunk).includes('"event": "terminated"') && socket.destroy())
  const send = (command, args = {}) => {
    const body = JSON.stringify({ seq: ++seq, type: 'request', command, arguments: args })
    socket.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`)
  }
  return { send, event: (name) => until(() => new RegExp(`"event": "${name}"(.*)`).exec(heard)) }
}

test('a save of a FastMCP server brings the new result, and its traceback is one row', async ({ app, box }) => {
  test.setTimeout(300_000)
  const { server, edit } = editableFastMcp(box, process.env.FASTMCP_PYTHON)
  await app.open(server)
  await app.run('echo', { message: '北京' })
  await app.field('Again on restart').check()
  await expect(app.result).toContainText('Echo: 北京')
  edit('Heard')
  await expect(app.field('What changed').locator('ins').first()).toHaveText('Heard')
  edit('Heard', 'raise ValueError("no such 订单")')
  await expect(app.field('Output')).toContainText('ValueError: no such 订单 · server.py:8')
  await app.rows(/stderr.*ValueError: no such 订单/).click()
  await expect(app.detail.getByRole('link', { name: /shop.server\.py:8/ })).toBeVisible()
  await app.shot('loop-python')
})

test('debugpy holds a server past its timeout, at its start and at a breakpoint', async ({ app, box }) => {
  test.setTimeout(300_000)
  const { server, file } = editableFastMcp(box, process.env.FASTMCP_PYTHON)
  box.save({ ...server, timeoutSeconds: 0.05, checksHealth: true })
  const page = await app.launch()
  await app.item('Servers', 'shop').click()
  await app.menu('Debug', 'Debug from the first line')
  const [, port] = /:(\d+)/.exec(await page.getByText('Waiting for a debugger at').textContent())
  const { send, event } = await debugClient(box, Number(port))
  send('initialize', { adapterID: 'test' })
  send('attach', { justMyCode: true })
  await event('initialized')
  send('setBreakpoints', { source: { path: file }, breakpoints: [{ line: 9 }] })
  send('configurationDone')
  await app.run('echo', { message: 'held' })
  const [, threadId] = /"threadId": (\d+)/.exec((await event('stopped'))[1])
  await expect(app.result).toContainText('Under a debugger it does not time out.')
  await app.shot('loop-debugpy')
  send('continue', { threadId: Number(threadId) })
  await expect(app.result).toContainText('Echo: held')
  await app.field('Again on restart').check()
  await app.menu('Debug', 'attach at any time')
  await expect(app.result).toContainText('No change since the restart.')
  await expect(page.getByText(`Attach a debugger at 127.0.0.1:${port}`)).toBeVisible()
})
