/** Three inspectors behind one interface. Each is started afresh, and all are timed by the same code, in their pages. */
import { chromium } from '@playwright/test'
import { freePort, isListening, nodeServer, until } from '../support'

const SETTLE_MS = 2000
const GIVE_UP_MS = 90_000

/** Clicks each XPath as soon as it is there, and gives the milliseconds until the page has painted the text. */
const clickAndWait = (page, paths, text) =>
  page.evaluate(
    ([clicks, wanted, limit]) =>
      new Promise((done, fail) => {
        const start = performance.now()
        const look = () => {
          if (performance.now() - start > limit) return fail(new Error(`${clicks[0] ?? wanted} never showed`))
          const next = clicks[0] && document.evaluate(clicks[0], document, null, 9).singleNodeValue
          if (next) next.click(clicks.shift())
          if (clicks.length > 0 || !document.body.textContent.includes(wanted)) requestAnimationFrame(look)
          else setTimeout(() => done(performance.now() - start))
        }
        look()
      }),
    [paths, text, GIVE_UP_MS],
  )

const button = (name) => `//button[normalize-space()='${name}' or .//text()[normalize-space()='${name}']]`

/** `connect` lists the clicks from a saved server to its tools. */
function driver(page, { connect, filter, fill, run }) {
  const settled = async (clicks, text) => {
    await page.waitForTimeout(SETTLE_MS)
    return clickAndWait(page, clicks, text)
  }
  return {
    connect: () => settled(connect, 'echo_raw'),
    async run(tool, values, shown) {
      await this.connect()
      await fill(tool, values)
      return settled([button(run)], shown)
    },
    async type(text) {
      await filter.focus()
      await page.waitForTimeout(SETTLE_MS)
      const start = performance.now()
      await page.keyboard.type(text)
      await page.evaluate(() => new Promise((painted) => requestAnimationFrame(() => setTimeout(painted))))
      return performance.now() - start
    },
  }
}

/** In a process group of its own, because each peer's launcher starts further processes. */
const startPeer = (box, args, env) => box.spawn('setsid', [process.env.PEER_NODE, ...args], { env })

async function inChromium(started, url, work) {
  const args = ['--disable-background-networking']
  const browser = await chromium.launch({ executablePath: '/usr/bin/chromium', headless: false, args })
  try {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } })
    page.setDefaultTimeout(60_000)
    await page.goto(await until(url))
    return await work(page)
  } finally {
    await browser.close()
    process.kill(-started.child.pid, 'SIGKILL')
    await started.done
  }
}

/** With its traffic list open and its checks on. */
export async function wirescope(app, args, work) {
  app.box.save(nodeServer('unruly', ...args))
  const page = await app.launch()
  await app.item('Servers', 'unruly').click()
  const fill = async (tool, values) => {
    await app.choose(tool)
    for (const [name, value] of Object.entries(values)) await app.field(name).fill(String(value))
  }
  const result = await work(
    driver(page, { connect: [button('Connect')], filter: app.field('Filter tools'), fill, run: 'Run' }),
  )
  await app.quit()
  return result
}

/** The official Inspector, with its monitoring panes closed for a call. */
export async function inspector({ box }, args, work) {
  const env = { MCP_AUTO_OPEN_ENABLED: 'false', CLIENT_PORT: String(await freePort()), HOST: '127.0.0.1' }
  const started = startPeer(box, [process.env.INSPECTOR, '--web', process.execPath, ...args], env)
  return inChromium(
    started,
    () => /http:\S+/.exec(started.stdout())?.[0],
    async (page) => {
      await page.getByRole('switch').first().waitFor({ state: 'attached' })
      const fill = async (tool, values) => {
        await page.getByRole('button', { name: 'Close monitoring sidebar' }).click()
        await page.getByText(tool, { exact: true }).first().click()
        for (const [name, value] of Object.entries(values))
          await page.getByRole('textbox', { name }).fill(String(value))
      }
      const filter = page.getByRole('textbox', { name: 'Search tools' })
      const connect = ["//*[@role='switch']", "//*[text()='Tools']"]
      return work(driver(page, { connect, filter, fill, run: 'Execute Tool' }))
    },
  )
}

/** As a guest. It connects by itself as it starts, so it is disconnected first. */
export async function mcpjam({ box }, args, work) {
  const config = box.write('jam.json', { mcpServers: { unruly: { command: process.execPath, args } } })
  const started = startPeer(box, [process.env.MCPJAM, '--config', config], { BROWSER: 'true' })
  return inChromium(
    started,
    async () => (await isListening(6274)) && 'http://127.0.0.1:6274',
    async (page) => {
      await page.getByText('Or continue as guest').click()
      await page.getByText('Connected', { exact: true }).waitFor()
      await page.getByRole('switch').click()
      await page.getByText('Disconnected', { exact: true }).waitFor()
      const fill = async (tool, values) => {
        await page.getByText(tool, { exact: true }).first().click()
        for (const [name, value] of Object.entries(values))
          await page.getByRole('spinbutton', { name: `Enter ${name}` }).fill(String(value))
      }
      const connect = [
        "//*[@role='switch']",
        `//body[.//p[.='Connected']]${button('Tools')}`,
        "//main[.//h3[.='No Server Selected']]//button[contains(., 'unruly')]",
      ]
      return work(driver(page, { connect, filter: page.getByRole('searchbox'), fill, run: 'Execute' }))
    },
  )
}
