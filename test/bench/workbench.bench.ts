import { expect, test } from '../e2e/app'
import { CLI, nodeServer, UNRULY } from '../support'
import { atMost, clickUntil, floor, medians, note, staysResponsive, watchStalls } from './measure'

const RESULT = '[aria-label=Result]'

async function showBlob(app, megabytes) {
  await app.run('blob', { megabytes: '0' })
  await expect(app.result.locator('pre')).toHaveText('blob begins')
  await app.field('megabytes').fill(String(megabytes))
  return clickUntil(app.button('Run'), { [RESULT]: '0123456789abcde' })
}

test('a result of 50 MB opens, scrolls and is searched', async ({ app }) => {
  const page = await app.open(nodeServer('unruly', UNRULY))
  const stalls = await watchStalls(app)
  note('until it shows', await showBlob(app, 50))
  await app.field('Lines of blob').evaluate((list) => list.scrollTo(0, list.scrollHeight))
  await expect(app.result).not.toContainText('blob begins')
  await app.field('Find in blob').fill('nowhere')
  note('a search through all of it', await clickUntil(app.button('Next match'), { [RESULT]: 'no match' }))
  await app.field('Find in blob').fill('BEGINS')
  await page.keyboard.press('Enter')
  await expect(app.result).toContainText('blob begins')
  const { renderer, main } = await stalls()
  atMost('longest renderer task', renderer, 100)
  atMost('longest wait in the main process', main, 50)
})

test('2,000 tools are listed and filtered with no long task', async ({ app, box }) => {
  box.save(nodeServer('many', UNRULY, '--tools', '2000'))
  await app.launch()
  const stalls = await watchStalls(app)
  await app.item('Servers', 'many').click()
  await clickUntil(app.button('Connect'), { '[role=listbox][aria-label=Tools]': 'echo_raw' })
  await app.field('Filter tools').pressSequentially('filler_19')
  await expect(app.item('Tools', 'filler_190')).toBeVisible()
  await staysResponsive(stalls)
})

test('a form with an enum of 50,000 values', async ({ app, box }) => {
  const cities = Array.from({ length: 50_000 }, (_, n) => `city ${n}`)
  const tools = [
    { name: 'visit', inputSchema: { type: 'object', properties: { city: { type: 'string', enum: cities } } } },
  ]
  const lines = [
    { wirescope: 1, startedAt: '2026-01-01T00:00:00Z', server: { name: 'cities', transport: 'stdio' } },
    { t: 1, from: 'client', msg: { jsonrpc: '2.0', id: 1, method: 'tools/list' } },
    { t: 2, from: 'server', msg: { jsonrpc: '2.0', id: 1, result: { tools } } },
  ]
  await app.open(
    nodeServer('cities', CLI, 'mock', box.write('s.jsonl', lines.map((line) => `${JSON.stringify(line)}\n`).join(''))),
  )
  const stalls = await watchStalls(app)
  await app.choose('visit')
  await app.page.getByPlaceholder('Find among 50,000').fill('49999')
  await app.field('city').selectOption({ label: 'city 49999' })
  await staysResponsive(stalls)
  await app.shot('enum')
})

test('the duration that is shown for a trivial call', async ({ app, box }) => {
  await app.open(nodeServer('unruly', UNRULY))
  await app.choose('echo_raw')
  const [shown] = await medians(21, async () => {
    // From inside the page, so that the test driver is not competing with the server for the processor.
    await app.button('Run').evaluate((button) => {
      setTimeout(() => button.click(), 100)
    })
    await app.page.waitForTimeout(300)
    return parseFloat(await app.result.locator('.took').textContent())
  })
  const wire = await floor(box, 'paced', 21, UNRULY)
  note('shown', shown)
  note('on the wire, for a bare script at the same pace', wire)
  atMost('difference', Math.abs(shown - wire), 1)
})
