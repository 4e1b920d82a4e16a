import { fixture, nodeServer } from '../support'
import { expect, test } from './app'

const MISTAKEN = fixture('mistaken-server.mjs')

test('the cause leads the banner of a failed start, a crash and a failed list', async ({ app, box }) => {
  const { url } = await box.serve([MISTAKEN, 'forgets-session', 'http'])
  box.save(
    { ...nodeServer('on-http', MISTAKEN, 'none', 'http'), protocol: '2025-11-25', startupSeconds: 6 },
    nodeServer('crashing', MISTAKEN, 'crashes-in-call'),
    { name: 'forgetful', transport: 'http', url },
  )
  const page = await app.launch()
  await app.connect('on-http', { succeeds: false })
  await expect(app.alert).toContainText(/^The server listens for HTTP on 127\.0\.0\.1:\d+.*by its URL/)
  await expect(app.alert.getByRole('list', { name: 'Evidence' })).toContainText('Listening on')
  await app.shot('diagnosis-start')

  await app.connect('crashing')
  await app.run('tide')
  await expect(app.alert.first()).toContainText(/^[^\n]*tools\/call tide.*harbour\.depth is not a function/)
  await app.shot('diagnosis-crash')

  await app.connect('forgetful')
  await expect(app.alert.first()).toContainText(/The server gave a session id, and refused that same id/)
  await app.shot('diagnosis-list')
  await app.tab('Checks')
  await expect(page.getByRole('region', { name: 'Finding' })).toContainText(
    /Fix.*all workers share.*Session not found/s,
  )
  await app.shot('diagnosis-checks')
})
