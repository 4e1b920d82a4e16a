import { resolve } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { chromium } from '@playwright/test'
import { expect, test } from '../e2e/app'
import { nodeServer, UNRULY, until } from '../support'
import { medians, ratio } from './measure'

const EMPTY_APP = `const { app, BrowserWindow } = require('electron')
app.whenReady().then(() => new BrowserWindow({ width: 1440, height: 900 }).loadFile('index.html'))`

/** From the spawn until the words are painted, by the page's own clock. Nothing attaches until it is over. */
async function untilPainted(box, folder, words) {
  const flags = ['--remote-debugging-port=0', ...(process.getuid() === 0 ? ['--no-sandbox'] : [])]
  const start = Date.now()
  const { child, stderr, done } = box.spawn(process.env.ELECTRON_BINARY, [folder, ...flags])
  await sleep(2500)
  const browser = await chromium.connectOverCDP(await until(() => /ws:\S+/.exec(stderr())?.[0]))
  const [page] = browser.contexts()[0].pages()
  await expect(page.locator('body')).toContainText(words)
  const painted = await page.evaluate(
    () =>
      new Promise((seen) =>
        new PerformanceObserver((list) => seen(performance.timeOrigin + list.getEntries()[0].startTime)).observe({
          type: 'element',
          buffered: true,
        }),
      ),
  )
  await browser.close()
  child.kill()
  await done
  return painted - start
}

test('from the start to a window with the saved servers in it', async ({ box }) => {
  box.save(nodeServer('unruly', UNRULY))
  box.write('empty/package.json', { name: 'empty', main: 'main.js' })
  box.write('empty/main.js', EMPTY_APP)
  box.write('empty/index.html', '<p elementtiming="empty">Empty</p>')
  const [ours, empty] = await medians(
    7,
    () => untilPainted(box, resolve('.'), 'unruly'),
    () => untilPainted(box, box.path('empty'), 'Empty'),
  )
  ratio('start', ours, 'empty Electron window', empty, 1.8)
})
