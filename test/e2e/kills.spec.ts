/** Seeded kills at random moments of a flood and of saving. KILLS sets how many, and SEED which. */
import { readdirSync, readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import fc from 'fast-check'
import { CLI, isAlive, linesOf, nodeServer, UNRULY, until } from '../support'
import { expect, test } from './app'

const VICTIMS = ['app', 'engine', 'renderer', 'tap', 'server']
const { KILLS = 5, SEED = 1 } = process.env
const FLOOD = { name: 'flood', arguments: { count: 400_000 } }

/** Through the main process, because Playwright gives a page up once it has crashed. */
function inPage(app, script, ...args) {
  const code = `(${script})(...${JSON.stringify(args)})`
  return app.electron.evaluate(
    ({ BrowserWindow }, source) => BrowserWindow.getAllWindows()[0].webContents.executeJavaScript(source),
    code,
  )
}

const invoke = async (app, name, ...args) =>
  (await inPage(app, (...given) => window.wirescope.invoke(...given), name, args)).value

const choose = (app, list) =>
  until(() =>
    inPage(
      app,
      (name) =>
        (document.querySelector(`[aria-label=${name}] [role=option]`)?.click() ??
          document.querySelector(`[aria-label=${name}] [aria-selected=true]`)) !== null,
      list,
    ),
  )

const lastShown = (app) =>
  inPage(app, () =>
    [...(document.querySelector('[role=rowgroup]')?.textContent.matchAll(/event (\d+) /g) ?? [])]
      .map(([, n]) => Number(n))
      .at(-1),
  )

function keepSaving(server) {
  const save = async (n) => {
    await window.wirescope.invoke('servers.save', [{ ...server, timeoutSeconds: 100 + n }, server.name])
    await window.wirescope.invoke('settings.change', [{ timeoutSeconds: 100 + n }])
    if (n < 40) await save(n + 1)
  }
  void save(0)
}

const serverOf = (session) => JSON.parse(readFileSync(session, 'utf8').split('\n', 2)[1]).pid

test(`${KILLS} kills lose no frame that was shown, spoil no file and leave no server`, async ({ app, box }) => {
  test.setTimeout(60_000 + KILLS * 15_000)
  const server = nodeServer('unruly', UNRULY)
  box.save(server)
  const moments = fc.sample(fc.noBias(fc.tuple(fc.integer({ min: 0, max: 600 }), fc.nat())), {
    seed: Number(SEED),
    numRuns: Number(KILLS),
  })
  const plan = moments
    .map(([ms, order], at) => ({ victim: VICTIMS[at % VICTIMS.length], ms, order }))
    .sort((a, b) => a.order - b.order)

  for (const [at, { victim, ms }] of plan.entries()) {
    if (!app.pid || !isAlive(app.pid)) await app.launch()
    let [session, tap] = []
    if (victim === 'tap') {
      tap = box.spawn(process.execPath, [CLI, 'tap', '--', process.execPath, UNRULY])
      tap.child.stdout.removeAllListeners('data').resume()
      await choose(app, 'Taps')
      ;[session] = (await invoke(app, 'taps.state')).live
      tap.child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: FLOOD })}\n`)
    } else {
      await choose(app, 'Servers')
      await invoke(app, 'connections.open', 'unruly')
      ;[{ session }] = (await invoke(app, 'connections.list')).states
      await inPage(
        app,
        (params) => {
          void window.wirescope.invoke('calls.run', [{ serverId: 'unruly', key: 'k', method: 'tools/call', params }])
        },
        JSON.stringify(FLOOD),
      )
    }
    const renderer = await app.electron.evaluate(({ BrowserWindow }) =>
      BrowserWindow.getAllWindows()[0].webContents.getOSProcessId(),
    )
    const engine = await app.enginePid()
    const pid = await until(() => linesOf(session).length > 1 && serverOf(session))
    // Every other kill waits for a frame to be shown, so that there is one to lose on any machine.
    if (at % 2 === 0) await until(async () => (await lastShown(app)) !== undefined)
    await inPage(app, keepSaving, server)
    await sleep(ms)
    const shown = (await lastShown(app)) ?? -1
    process.kill({ app: app.pid, engine, renderer, tap: tap?.child.pid, server: pid }[victim], 'SIGKILL')

    if (victim === 'app') await until(() => !isAlive(app.pid) && !isAlive(engine))
    if (victim === 'engine') {
      await until(() => inPage(app, () => document.body.textContent.includes('It has been started again.')))
      expect((await invoke(app, 'connections.list')).states).toEqual([])
      expect((await invoke(app, 'sessions.list')).map(({ path }) => path)).toContain(session)
      await inPage(app, () => document.querySelector('.banners button').click())
    }
    if (victim === 'renderer') {
      await until(() =>
        app.electron.evaluate(({ BrowserWindow }, dead) => {
          const { webContents } = BrowserWindow.getAllWindows()[0]
          return ![0, dead].includes(webContents.getOSProcessId()) && !webContents.isLoading()
        }, renderer),
      )
      expect((await invoke(app, 'connections.list')).states).toMatchObject([{ phase: 'connected', session }])
      await invoke(app, 'connections.close', 'unruly')
    }
    await until(() => !isAlive(pid))

    const text = readFileSync(session, 'utf8')
    const whole = text
      .slice(0, text.lastIndexOf('\n'))
      .split('\n')
      .map((line) => JSON.parse(line))
    const events = whole.flatMap(({ msg }) => msg?.params?.data ?? [])
    expect(events.length, `${victim} after ${ms} ms`).toBeGreaterThan(shown)
    expect(events.findIndex((data, at) => !data.startsWith(`event ${at} `))).toBe(-1)
    for (const file of readdirSync(box.home).filter((name) => name.endsWith('.json')))
      expect(JSON.parse(box.read(`data/${file}`))).toBeTruthy()
    expect(JSON.parse(box.read('data/servers.json')).servers).toMatchObject([server])
    if (tap) await until(async () => (await invoke(app, 'taps.state')).live.length === 0)
  }
})

test('when the engine dies, the window says so, keeps the form and connects again', async ({ app }) => {
  const page = await app.open(nodeServer('unruly', UNRULY))
  await app.run('slow', { seconds: '100' })
  await expect(app.rows('tools/call')).toBeVisible()
  process.kill(await app.enginePid(), 'SIGKILL')
  await expect(page.getByText('It has been started again.')).toBeVisible()
  await app.shot('engine-stopped')
  await app.connect('unruly')
  await expect(app.field('seconds')).toHaveValue('100')
  await app.run('sloppy')
  await expect(app.result).toContainText('sloppy but readable')
})
