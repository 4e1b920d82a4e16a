import { createServer } from 'node:http'
import { addressesInPage } from '../../main/check/app-page/read'
import { fixture, linesOf, nodeServer } from '../support'
import { atHost, LOADING, MENTIONING } from '../unit/check/app-pages'
import { expect, test } from './app'

test('what is read from a page is what Chromium blocks when it runs the page', async ({ app, box }) => {
  const pieces = []
  for (const piece of [...LOADING.map(([loading]) => loading), ...MENTIONING])
    pieces.push(atHost(piece, `127.0.0.1:${await box.listen(createServer())}`))
  // An import map must come before every module.
  const html = pieces.toSorted((a, b) => b.includes('importmap') - a.includes('importmap')).join('\n')
  const read = addressesInPage(html).addresses.map(({ list, url }) => `"${list}": ["${new URL(url).origin}"]`)
  expect(read).toHaveLength(LOADING.length)

  await app.open(nodeServer('page', fixture('page-server.mjs'), box.write('page.html', html)))
  await app.run('show')
  await app.button('Run the app').click()
  const blocked = () => [...new Set(linesOf(box.sessions()[0]).flatMap((line) => JSON.parse(line).entry ?? []))].sort()
  await expect.poll(blocked).toEqual(read.sort())
})
