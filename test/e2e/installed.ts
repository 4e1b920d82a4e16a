import { chromium } from '@playwright/test'
import { until } from '../support'
import { expect } from './app'

/** With an installed `wirescope`: records a call, opens the window on it from another folder, and replays it there. */
export async function recordAndReplay(app, wirescope) {
  const { box } = app
  const run = (...args) => box.spawn(wirescope, args, { input: '' }).done
  box.write('shop/cart.py', 'total = 1  # TODO\n')
  await run(
    'import',
    box.write('mcp.json', { mcpServers: { analyzer: { command: 'wirescope', args: ['example', 'repo-analyzer'] } } }),
  )
  const call = ['call', 'analyze_codebase', '--args', '{"path":"shop"}', '--server', 'analyzer']
  expect(await run(...call, '--record', 'shop.jsonl')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Python'),
  })

  const opened = box.spawn(wirescope, ['open', '--wait', 'shop.jsonl', '--', '--remote-debugging-port=0'])
  const browser = await chromium.connectOverCDP(await until(() => /ws:\S+/.exec(opened.stderr())?.[0]))
  app.page = await until(() => browser.contexts()[0].pages()[0])
  await expect(app.rows('analyze_codebase')).toBeVisible()
  box.write('shop/cart.py', 'total = 1\n')
  await app.button('Replay').click()
  await app.dialog.getByRole('button', { name: /^Run \d/ }).click()
  await expect(app.item('Sessions', 'shop')).toContainText('1 changed')

  await app.connect('analyzer')
  await app.run('analyze_codebase', { path: 'shop' })
  await expect(app.result).toContainText('matches outputSchema')
  await app.rows('analyze_codebase').click()
  await expect(app.detail).toContainText('"jsonrpc"')

  // A second start hands its file to the window that is open, and leaves.
  await run(...call, '--record', 'second.jsonl')
  expect(await run('open', '--wait', 'second.jsonl')).toMatchObject({ code: 0 })
  await expect(app.page.getByRole('heading', { name: 'second' })).toBeVisible()
  await app.page.close()
  expect(await opened.done).toMatchObject({ code: 0 })
}
