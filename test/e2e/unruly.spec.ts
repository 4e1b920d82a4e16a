import { execFileSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { CLI, isAlive, linesOf, nodeServer, UNRULY, until } from '../support'
import { expect, test } from './app'

test('each misbehaviour is shown for what it is, and the connection survives all but a crash', async ({ app, box }) => {
  const page = await app.open(
    nodeServer('unruly', UNRULY, '--banner', '--bad-list', '--tools', '40', '--page', '25'),
    nodeServer('calm', UNRULY),
  )
  await expect(page.getByRole('tab', { name: 'Tools' })).toContainText('53')
  await expect(app.rows('Not JSON: unruly server ready')).toBeVisible()
  await expect(page.getByText('It has no inputSchema')).toBeVisible()

  await app.run('exact_numbers')
  await expect(app.result).toContainText('big: 9007199254740993price: 1.10huge: 1e400b: 110: 2city: "\\u5317\\u4eac"')
  for (const [tool, answer] of [
    ['trickle', '北京 🌧'],
    ['sloppy', 'sloppy but readable'],
    ['same_id', 'ids are per direction'],
    ['answer_twice', 'first'],
    ['noise', 'after noise'],
    ['echo_raw', '"echo_raw"'],
  ]) {
    await app.run(tool)
    await expect(app.result).toContainText(answer)
  }
  await app.filter('is:flagged')
  await expect(app.rows()).toHaveText([
    /Not JSON: unruly/,
    /missing-schema/,
    /unsafe-integer/,
    /No "jsonrpc":"2.0", Both "result" and "error"/,
    /Answer to no request/,
    /Answered twice/,
    /Not JSON: Loading model/,
    /Blank line/,
    /Not UTF-8/,
    /Broken JSON/,
  ])
  await app.rows('Not UTF-8').click()
  await app.tab('Bytes')
  await expect(app.detail).toContainText('b4 ed ce f3 0a')
  await app.shot('flagged')
  await app.filter('tool:noise')
  await app.rows('noise').click()
  await app.tab('Messages')
  await expect(app.detail).toContainText('ends in CRLF')
  await app.filter('')
  await app.button('Follow').click()

  await app.run('hang')
  await expect(app.rows('hang')).toContainText('pending')
  await app.button('Cancel').click()
  await expect(app.result).toContainText('Cancelled.')
  await expect(app.rows('hang')).toContainText('cancelled')

  await app.run('blob', { megabytes: '20' })
  await expect(app.result).toContainText('blob begins')
  await app.field('Find in blob').fill('ABCDE')
  await page.keyboard.press('Shift+Enter')
  await expect(app.result).toContainText('line 327,681')
  await app.shot('blob')

  await app.connect('calm')
  await app.item('Servers', 'unruly').click()
  await app.run('crash')
  await expect(app.alert.first()).toContainText(/exited with code 3.*KeyError: 'city'/s)
  await expect(app.item('Servers', 'unruly')).toContainText('exit 3')
  await expect(app.rows('Broken JSON: {"jsonrpc":"2.0","resu')).toBeVisible()
  await app.shot('crash')
  await app.item('Servers', 'calm').click()
  await app.run('trickle')
  await expect(app.result).toContainText('北京')
  expect(box.sessions()).toHaveLength(2)
})

test('progress restarts the idle timeout, and silence ends a call with the reason @survey', async ({ app }) => {
  await app.open({ ...nodeServer('unruly', UNRULY), timeoutSeconds: 4, startupSeconds: 60 })
  await app.run('slow', { seconds: '6' })
  await expect(app.result).toContainText(/[1-6] of 6/)
  await app.shot('progress')
  await expect(app.result).toContainText('slow done')
  await app.run('hang')
  await expect(app.result).toContainText('no answer or progress for 4.0 s')
})

test('the traffic follows a flood, holds still when scrolled, and is driven by keys and filters', async ({ app }) => {
  const page = await app.open(nodeServer('one', UNRULY), nodeServer('two', UNRULY))
  await app.run('flood', { count: '400000' })
  await expect(app.rows('event 399999 ')).toBeVisible()
  await expect(app.field('Row count')).toHaveText('400,006 rows')
  for (const height of [880, 890, 900]) {
    await app.electron.evaluate(
      ({ BrowserWindow }, size) => BrowserWindow.getAllWindows()[0].setSize(1440, size),
      height,
    )
    await expect.poll(() => page.evaluate(() => outerHeight)).toBe(height)
    await expect(app.rows('event 399999 ')).toBeInViewport({ ratio: 0.9 })
  }

  // The list is taller than a browser allows, and one notch of the wheel still moves by rows.
  await app.rows('event 399999 ').hover()
  await page.mouse.wheel(0, -240)
  await expect(app.rows('event 399980 ')).toBeVisible()
  await expect(app.button('Follow')).toHaveAttribute('aria-pressed', 'false')
  await app.run('trickle')
  await expect(app.field('Row count')).toHaveText('400,007 rows')
  await expect(app.rows('event 399980 ')).toBeVisible()

  await app.rows('event 399980 ').click()
  for (const key of ['j', 'ArrowDown', 'j', 'k']) await page.keyboard.press(key)
  await expect(app.detail).toContainText('event 399982')
  await page.keyboard.press('Home')
  await expect(app.detail).toContainText('"spawn"')
  await page.keyboard.press('End')
  await expect(app.detail).toContainText('trickle')

  await page.keyboard.press('ControlOrMeta+f')
  await page.keyboard.type('to')
  await page.keyboard.press('Tab')
  await expect(page.getByRole('listbox', { name: 'Suggestions' }).getByRole('option')).toHaveText([
    'tool:flood',
    'tool:trickle',
  ])
  await app.shot('suggestions')
  await page.keyboard.press('Tab')
  await expect(app.rows()).toHaveText([/flood count=400000/])
  await app.filter('"event 12345 "')
  await expect(app.field('Row count')).toHaveText('1 of 400,007 rows')
  await app.filter('/(x+x+)+y/')
  await expect(app.alert).toContainText('takes too long')
  await app.filter('took:1')
  await expect(app.alert).toContainText('not a comparison')

  await app.filter('')
  await app.connect('two')
  await app.run('sloppy')
  await app.field('Whose traffic').selectOption('All servers')
  await app.filter('method:tools/call')
  await expect(app.rows()).toHaveText([/one.*flood/, /one.*trickle/, /two.*sloppy/])
  await app.shot('merged')
  await app.rows('trickle').click()
  await app.button('Edit and resend').click()
  await expect(page.getByRole('group', { name: 'Frame', exact: true })).toContainText('"trickle"')
  await app.button('Send').click()
  await expect(app.result).toContainText('北京')
  await app.field('Whose traffic').selectOption('This server')
  await expect(app.rows()).toHaveText([/flood/, /trickle/, /trickle/])
})

async function stubbornPids(app) {
  return /pids (\d+) (\d+)/
    .exec(await app.rows(/pids \d/).innerText())
    .slice(1)
    .map(Number)
}

for (const [ending, end] of Object.entries({
  'a disconnect': (app) => app.button('Disconnect').click(),
  quitting: (app) => app.quit(),
  'a kill': (app) => process.kill(app.pid, 'SIGKILL'),
})) {
  test(`${ending} ends a stubborn server and its child`, async ({ app }) => {
    await app.open(nodeServer('stubborn', UNRULY, '--stubborn'))
    const pids = await stubbornPids(app)
    expect(pids.map(isAlive)).toEqual([true, true])
    await end(app)
    await expect.poll(() => pids.map(isAlive)).toEqual([false, false])
  })
}

test('a server that never finishes its handshake can be disconnected', async ({ app, box }) => {
  box.save(nodeServer('mute', '-e', 'console.error("pids", process.pid, process.pid); setTimeout(() => {}, 120000)'))
  await app.launch()
  await app.connect('mute', { succeeds: false })
  const [pid] = await stubbornPids(app)
  await app.button('Disconnect').click()
  await expect.poll(() => isAlive(pid)).toBe(false)
  await expect(app.button('Connect')).toBeVisible()
})

test('after kill -9 in a flood, every frame that was shown is in the file @survey', async ({ app, box }) => {
  await app.open(nodeServer('unruly', UNRULY))
  await app.run('flood', { count: '3000000' })
  const shown = await until(async () => /event (\d{5,}) /.exec((await app.rows().allInnerTexts()).at(-1) ?? '')?.[1])
  process.kill(app.pid, 'SIGKILL')
  await until(() => !isAlive(app.pid))
  const { stdout } = await box.cli(['show', box.sessions()[0], '--filter', 'method:message', '--count'])
  expect(Number(stdout)).toBeGreaterThan(Number(shown))
})

test('a reloaded window finds its connection, and a session that cannot be written warns and catches up', async ({
  app,
  box,
}) => {
  box.save(nodeServer('example', CLI, 'example', 'repo-analyzer'))
  const page = await app.launch()
  await app.connect('example')
  await app.choose('find_dependencies')
  // A limit on the size of the engine's files refuses writes to anyone, root included.
  const pid = await app.enginePid()
  const limitFiles = (bytes) => execFileSync('prlimit', [`--pid=${pid}`, `--fsize=${bytes}:`])
  limitFiles(1)
  await app.run('find_dependencies', { path: '.' })
  await expect(app.result).toContainText('matches outputSchema')
  const warning = app.alert.filter({ hasText: 'Cannot record to' })
  await expect(warning).toBeVisible()
  await expect(page.getByText('Not recording')).toBeVisible()

  limitFiles('unlimited')
  await expect(app.rows('find_dependencies')).toBeVisible()
  await expect(warning).toHaveCount(0)
  expect(linesOf(box.sessions()[0])[0]).toContain('"wirescope":1')

  await page.reload()
  await app.run('analyze_codebase', { path: 'data' })
  await expect(app.result).toContainText('matches outputSchema')
  expect(box.sessions()).toHaveLength(1)
})

test('with a sessions folder that cannot be written, the window says where it records @survey', async ({
  app,
  box,
}) => {
  box.save(nodeServer('example', CLI, 'example', 'repo-analyzer'))
  // A file where the folder should be refuses writes to anyone, root included.
  writeFileSync(box.path('data/sessions'), '')
  const page = await app.launch()
  await app.connect('example')
  await expect(page.getByText('cannot be written, so this session is in')).toBeVisible()
  await expect(app.rows('tools/list')).toBeVisible()
  await app.shot('read-only')
})
