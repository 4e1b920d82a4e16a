/** The official Inspector's web interface, in Debian's Chromium. */
import { chromium } from '@playwright/test'
import { freePort, until } from '../support'
import { clickUntil, timed } from './measure'

class Peer {
  constructor(page) {
    this.page = page
  }

  /** Gives the milliseconds from Connect until the tools are listed. */
  connect(tool = 'echo_raw') {
    return timed(async () => {
      await this.page.getByRole('switch').first().click({ force: true })
      await this.page.getByText('Tools', { exact: true }).first().click()
      await this.page.waitForFunction((name) => document.body.textContent.includes(name), tool)
    })
  }

  async run(tool, values, shown) {
    const { page } = this
    await this.connect()
    await page.getByRole('button', { name: 'Close monitoring sidebar' }).click()
    await page.getByText(tool, { exact: true }).first().click()
    for (const [name, value] of Object.entries(values)) await page.getByRole('textbox', { name }).fill(String(value))
    return clickUntil(page.getByRole('button', { name: 'Execute Tool' }), { body: shown })
  }
}

/** Starts the peer afresh on a Node script, and stops it when the work is done. */
export async function inPeer(box, args, work) {
  const env = { MCP_AUTO_OPEN_ENABLED: 'false', CLIENT_PORT: String(await freePort()), HOST: '127.0.0.1' }
  const started = box.spawn(process.env.PEER_NODE, [process.env.PEER, '--web', process.execPath, ...args], { env })
  const browser = await chromium.launch({
    executablePath: '/usr/bin/chromium',
    headless: false,
    args: ['--disable-background-networking'],
  })
  try {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } })
    page.setDefaultTimeout(60_000)
    await page.goto(await until(() => /http:\S+/.exec(started.stdout())?.[0]))
    await page.getByRole('switch').first().waitFor({ state: 'attached' })
    return await work(new Peer(page))
  } finally {
    await browser.close()
    started.child.kill()
    await started.done
  }
}
