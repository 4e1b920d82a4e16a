/** The extension's own example servers, each used in the window. */
import { join } from 'node:path'
import { expect, test } from '../e2e/app'
import { insideApp } from '../e2e/inside-app'
import { nodeServer } from '../support'

const pressing = (words) =>
  `[...document.querySelectorAll('button')].find((one) => ${words}.test(one.innerText)).click()`
const choosing = (at, option) =>
  `{ const select = document.querySelectorAll('select')[${at}]; select.selectedIndex = ${option}; select.dispatchEvent(new Event('change', { bubbles: true })) }`

const EXAMPLES = {
  'basic-vanillajs': { tool: 'get-time', shows: /\d{4}-\d\d-\d\dT/, act: pressing(/Server Time/) },
  'basic-react': { tool: 'get-time', shows: /\d{4}-\d\d-\d\dT/, act: pressing(/Server Time/) },
  'budget-allocator': { tool: 'get-budget-data', shows: /Marketing/, act: choosing(0, 0) },
  'cohort-heatmap': { tool: 'get-cohort-data', shows: /M0[^]*100/, act: choosing(0, 1) },
}

for (const [name, { tool, shows, act }] of Object.entries(EXAMPLES))
  test(`${name} works live, and from its exported session with no server`, async ({ app, box }) => {
    const folder = JSON.parse(process.env.EXAMPLE_APPS)[name]
    await app.open(nodeServer(name, join(folder, 'dist/index.js'), '--stdio'))
    const inside = insideApp(app)
    const use = async () => {
      await app.button('Run the app').click()
      await inside.shows('body', shows)
      const before = await inside.run('document.body.innerText')
      await inside.run(act)
      await expect.poll(() => inside.run('document.body.innerText')).not.toBe(before)
      await inside.shows('body', shows)
    }
    await app.run(tool)
    await use()
    await app.shot(`example-${name}`)
    await app.button('Give the app more room').click()
    await app.shot(`example-${name}-large`)
    await app.button('Put the app back').click()
    await app.button('Disconnect').click()
    const [session] = box.sessions()
    expect((await box.cli(['show', session, '--filter', 'method:app is:error'])).stdout).toBe('')
    await box.cli(['export', session, 'shared.jsonl', '--redact', '$..password'])
    await app.drop(box.path('shared.jsonl'))
    await app.page.getByRole('listbox', { name: 'Steps' }).getByRole('option').filter({ hasText: tool }).first().click()
    await use()
  })
