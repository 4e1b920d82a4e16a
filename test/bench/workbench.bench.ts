import { expect, test } from '../e2e/app'
import { nodeServer, UNRULY } from '../support'
import { atMost, clickUntil, floor, median, medians, note, ratio, staysResponsive, timed, watchStalls } from './measure'
import { inPeer } from './peer'

const RESULT = '[aria-label=Result]'

async function showBlob(app, megabytes) {
  await app.run('blob', { megabytes: '0' })
  await expect(app.result.locator('pre')).toHaveText('blob begins')
  await app.field('megabytes').fill(String(megabytes))
  return clickUntil(app.button('Run'), { [RESULT]: '0123456789abcde' })
}

// 9 MiB of lines is 9.6 MB on the wire. The peer closes the connection at 10 MiB.
test('a result of 10 MB', async ({ app, box }) => {
  await app.open(nodeServer('unruly', UNRULY))
  const stalls = await watchStalls(app)
  const [ours] = await medians(5, () => showBlob(app, 9))
  await staysResponsive(stalls)
  const [theirs] = await medians(3, () =>
    inPeer(box, [UNRULY], (peer) => peer.run('blob', { megabytes: 9 }, '0123456789abcde')),
  )
  ratio('until it shows', ours, 'peer', theirs, 1 / 10)
})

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

test('2,000 tools', async ({ app, box }) => {
  const args = [UNRULY, '--tools', '2000']
  const typeIn = async (page, field) => {
    await field.focus()
    return timed(async () => {
      await page.keyboard.type('filler_19')
      await page.evaluate(() => new Promise((painted) => requestAnimationFrame(() => setTimeout(painted))))
    })
  }
  const names = ['a', 'b', 'c', 'd', 'e']
  box.save(...names.map((name) => nodeServer(name, ...args)))
  await app.launch()
  const stalls = await watchStalls(app)
  const [ours, theirs] = [[], []]
  for (const name of names) {
    await app.item('Servers', name).click()
    const listed = await clickUntil(app.button('Connect'), { '[role=listbox][aria-label=Tools]': 'echo_raw' })
    ours.push([listed, await typeIn(app.page, app.field('Filter tools'))])
    await expect(app.item('Tools', 'filler_190')).toBeVisible()
  }
  await staysResponsive(stalls)
  for (let round = 0; round < 3; round++)
    theirs.push(
      await inPeer(box, args, async (peer) => [
        await peer.connect(),
        await typeIn(peer.page, peer.page.getByRole('textbox', { name: 'Search tools' })),
      ]),
    )
  const middle = (samples, at) => median(samples.map((sample) => sample[at]))
  ratio('from Connect to the list', middle(ours, 0), 'peer', middle(theirs, 0), 1 / 4)
  ratio('nine keys in the filter', middle(ours, 1), 'peer', middle(theirs, 1), 1 / 10)
})

test('the duration that is shown for a trivial call', async ({ app, box }) => {
  await app.open(nodeServer('unruly', UNRULY))
  await app.choose('echo_raw')
  const [shown] = await medians(21, async () => {
    // From inside the page, so that the test driver is not competing with the server for the processor.
    await app.button('Run').evaluate((button) => void setTimeout(() => button.click(), 100))
    await app.page.waitForTimeout(300)
    return parseFloat(await app.result.locator('.took').textContent())
  })
  const wire = await floor(box, 'paced', 21, UNRULY)
  note('shown', shown)
  note('on the wire, for a bare script at the same pace', wire)
  atMost('difference', Math.abs(shown - wire), 1)
})
