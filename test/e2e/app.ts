/** The real app in real Electron, and the things that a user does to it. */
import { mkdirSync, writeFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { _electron, test as base, expect } from '@playwright/test'
import axe from 'axe-core'
import { Sandbox } from '../support'

export { expect }

export class App {
  errors = []

  constructor(box) {
    this.box = box
  }

  async launch({ args = [], env } = {}) {
    this.electron = await _electron.launch({
      executablePath: process.env.ELECTRON_BINARY,
      args: [resolve('.'), ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []), ...args],
      env: { ...this.box.env, ...env },
      cwd: this.box.dir,
    })
    // Now and then a collection in the main process takes the promise that the debugger is waiting on.
    const evaluate = this.electron.evaluate.bind(this.electron)
    this.electron.evaluate = (...given) =>
      evaluate(...given).catch((error) =>
        /garbage collected/.test(error.message) ? evaluate(...given) : Promise.reject(error),
      )
    this.electron.on('console', (line) => /^Uncaught in main/.test(line.text()) && this.errors.push(line.text()))
    this.pid = await this.electron.evaluate(() => {
      process.on('uncaughtExceptionMonitor', (error) => console.error(`Uncaught in main: ${error.stack}`))
      return process.pid
    })
    this.page = await this.electron.firstWindow()
    this.page.setDefaultTimeout(Number(process.env.PATIENCE_MS ?? 30_000))
    this.page.on('pageerror', (error) => /^Canceled/.test(error.message) || this.errors.push(error.stack))
    await this.page.locator('nav').waitFor()
    return this.page
  }

  /** Saves these servers, starts the app and connects the first. */
  async open(...servers) {
    this.box.save(...servers)
    await this.launch()
    await this.connect(servers[0].name)
    return this.page
  }

  async quit() {
    await this.electron?.close().catch(() => {})
    this.electron = undefined
  }

  button = (name, within = this.page) => within.getByRole('button', { name, exact: true })
  field = (name) => this.page.getByLabel(name, { exact: true })
  tab = (name) =>
    this.page
      .getByRole('tab', { name: new RegExp(`^${name}`) })
      .first()
      .click()
  item = (list, text) =>
    this.page
      .getByRole('listbox', { name: list, exact: true })
      .getByRole('option')
      .filter({ has: this.page.getByText(text, { exact: true }) })

  get dialog() {
    return this.page.getByRole('dialog')
  }

  get alert() {
    return this.page.locator('.notice[role=alert]')
  }

  get result() {
    return this.page.getByRole('region', { name: 'Result', exact: true })
  }

  get detail() {
    return this.page.getByRole('region', { name: 'Detail' })
  }

  rows = (hasText) => this.page.getByRole('rowgroup').getByRole('row').filter({ hasText })

  filter = (query) => this.field('Filter traffic').fill(query && `${query} `)

  async menu(label, item, within = this.page) {
    await this.button(label, within).click()
    await this.page.getByRole('menuitem', { name: item }).click()
  }

  async connect(name, { succeeds = true } = {}) {
    await this.item('Servers', name).click()
    await this.button('Connect').click()
    if (succeeds)
      await expect(this.item('Servers', name).getByRole('img', { name: 'connected', exact: true })).toBeVisible()
  }

  async choose(name, list = 'Tools') {
    await this.field(`Filter ${list.toLowerCase()}`).fill(name)
    await this.item(list, name).click()
  }

  async run(tool, values = {}) {
    await this.choose(tool)
    for (const [name, value] of Object.entries(values)) await this.field(name).fill(value)
    await this.button('Run').click()
  }

  /** Replaces the text of a Monaco editor. */
  async write(label, text) {
    await this.page.getByRole('group', { name: label, exact: true }).getByRole('textbox').focus()
    await this.electron.evaluate(({ clipboard }, pasted) => clipboard.writeText(pasted), text)
    await this.page.keyboard.press('ControlOrMeta+A')
    await this.page.keyboard.press('ControlOrMeta+V')
  }

  enginePid = () =>
    this.electron.evaluate(({ app }) => app.getAppMetrics().find(({ name }) => name === 'Wirescope engine')?.pid)

  clipboard = () => this.electron.evaluate(({ clipboard }) => clipboard.readText())

  /** Through Chromium's own drag and drop, so the page gets real files. */
  async drop(...files) {
    const session = await this.page.context().newCDPSession(this.page)
    for (const type of ['dragEnter', 'dragOver', 'drop']) {
      await session.send('Input.dispatchDragEvent', {
        type,
        x: 600,
        y: 300,
        data: { items: [], files, dragOperationsMask: 1 },
      })
    }
  }

  /** The system's save dialog cannot be driven, so this answers the next one. */
  async willSaveAs(name) {
    const filePath = this.box.path(name)
    await this.electron.evaluate(({ dialog }, path) => {
      dialog.showSaveDialog = async () => ({ canceled: false, filePath: path })
    }, filePath)
    return filePath
  }

  /** Answers the system's next dialog for opening a file or a folder. */
  willOpen = (path) =>
    this.electron.evaluate(({ dialog }, chosen) => {
      dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [chosen] })
    }, path)

  async violations() {
    await this.page.evaluate(`globalThis.axe || (() => { ${axe.source} })()`)
    const { violations } = await this.page.evaluate(() =>
      globalThis.axe.run({ resultTypes: ['violations'], preload: false }),
    )
    return violations
      .filter(({ impact }) => impact === 'serious' || impact === 'critical')
      .flatMap(({ id, nodes }) =>
        nodes
          .slice(0, 3)
          .map(({ html, failureSummary }) => `${id}: ${html.slice(0, 160)} ${failureSummary.slice(0, 250)}`),
      )
  }

  /**
   * Checks the screen with axe, which is slow: in the journey, and with SURVEY set in every test. With SCREENSHOTS set
   * to a folder, does so in each of `looks`, and saves it there.
   */
  async shot(name, looks = (process.env.LOOKS ?? 'light 1024x700,dark 1440x900').split(',')) {
    if (!process.env.SCREENSHOTS) {
      const isChecked = process.env.SURVEY || base.info().file.endsWith('journey.spec.ts')
      if (isChecked) expect.soft(await this.violations(), name).toEqual([])
      return
    }
    mkdirSync(process.env.SCREENSHOTS, { recursive: true })
    for (const look of looks) {
      const [colorScheme, width, height] = look.split(/[ x]/)
      await this.electron.evaluate(
        ({ BrowserWindow }, size) => BrowserWindow.getAllWindows()[0].setContentSize(...size),
        [Number(width), Number(height)],
      )
      await this.page.emulateMedia({ colorScheme })
      // Not awaited, since an app that spins would never answer.
      for (const other of this.electron.windows())
        if (other !== this.page) other.emulateMedia({ colorScheme: null }).catch(() => {})
      await this.page.waitForTimeout(400)
      // Playwright's own screenshot would give a webview the size of the window.
      const png = await this.electron.evaluate(async ({ BrowserWindow }) =>
        (await BrowserWindow.getAllWindows()[0].capturePage()).toPNG().toString('base64'),
      )
      writeFileSync(resolve(process.env.SCREENSHOTS, `${name}-${colorScheme}-${width}.png`), png, 'base64')
      expect.soft(await this.violations(), `${name}, ${look}`).toEqual([])
    }
  }
}

export const test = base.extend({
  box: async ({}, use) => {
    const box = new Sandbox()
    await use(box)
    await box.close()
  },
  app: async ({ box }, use, info) => {
    const app = new App(box)
    await use(app)
    if (info.status !== info.expectedStatus)
      await app.page?.screenshot({ path: info.outputPath('failure.png') }).catch(() => {})
    await app.quit()
    expect(app.errors).toEqual([])
  },
})
