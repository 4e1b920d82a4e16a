import { appendFileSync, existsSync, readdirSync, writeFileSync } from 'node:fs'
import { fixture, nodeServer } from '../support'
import { expect, test } from './app'

const shop = (name, ...change) => nodeServer(name, fixture('shop-server.mjs'), ...change)

const passed = (page) => page.getByRole('main').getByText('PASS', { exact: true })

/** Records an order being made and looked up by its id, and opens the session. */
async function record(app, ...others) {
  await app.open(shop('shop'), ...others)
  await app.run('create_order', { item: 'tea' })
  await expect(app.result).toContainText('createdAt')
  await app.run('get_order', { id: /[\da-f-]{36}/.exec(await app.result.innerText())[0] })
  await expect(app.result).toContainText('is open')
  await app.run('ledger')
  await expect(app.result).toContainText('serial')
  await app.button('Disconnect').click()
  await expect(app.rows('disconnected')).toBeVisible()
  await app.item('Sessions', 'shop').click()
  return app.box.sessions()[0]
}

async function replay(app, against) {
  await app.button('Replay').click()
  await app.dialog.getByLabel('Against').selectOption({ label: against })
  await app.dialog.getByRole('button', { name: /^Run \d/ }).click()
}

test('a session plays back with no server, as things stood at each moment', async ({ app }) => {
  await record(app)
  const step = app.page.getByRole('region', { name: 'Step', exact: true })
  await expect(app.result).toContainText('9007199254740993')
  await app.button('Previous step').click()
  await expect(app.result).toContainText('is open')
  await expect(app.rows('ledger')).toHaveClass(/ahead/)
  await app.field('Moment').fill('0')
  await app.tab('Tools')
  await expect(step).toContainText('No tools had been listed')
  await app.button('Next step').click()
  await expect(step).toContainText('create_order')
  await app.field('Speed').selectOption('10×')
  await app.button('Play').click()
  await expect(app.result).toContainText('9007199254740993')
})

test('a rule is made from a difference, ids are mapped, and a real change is still caught and accepted', async ({
  app,
  box,
}) => {
  const path = await record(app, shop('changed', 'big-integer'), nodeServer('dead', '-e', 'process.exit(3)'))
  const { page } = app
  await app.button('Replay').click()
  await expect(app.dialog).toContainText('1 call may be destructive')
  await app.button('Run 4 steps').click()
  await expect(page.getByText('4 steps: 3 same, 1 changed')).toBeVisible()
  await expect(app.button('1 mapped id')).toBeVisible()
  await expect(page.getByRole('group', { name: 'What was checked' })).toContainText('0 excused · 1 taken on trust')
  await expect(page.locator('.diff-rows .piece-trust')).toHaveCount(2)
  await page.getByRole('group', { name: '$.result.content[0].text.createdAt' }).click({ button: 'right' })
  await app.shot('rule-menu')
  await page.getByRole('menuitem', { name: 'Expect the current time' }).click()
  await expect(app.alert).toContainText(/^FAIL A new value was taken on trust.*4 same/s)
  expect(JSON.parse(box.read(path.replace('.jsonl', '.wirescope.json'))).rules).toEqual([
    { rule: 'template', path: '$.result.content[0].text.createdAt', template: '{now}', tool: 'create_order' },
  ])
  await app.shot('replay-on-trust')
  await app.button('Learn what varies…').click()
  await expect(app.dialog).toContainText(/3 to 8 real runs.* against shop.*create_order, 3 to 8 times/s)
  await app.button('Make 3 to 8 runs').click()
  await app.button('Add 1 rule').click()
  await expect(passed(page)).toBeVisible()

  await app.shot('replay-passed')

  await replay(app, 'dead')
  await expect(app.alert).toContainText(/^FAIL .*code 3/)
  await expect(page.getByText('No step was run')).toBeVisible()
  await expect(app.item('Sessions', 'shop').first()).toContainText('FAIL')
  await expect(app.rows('exited with code 3').first()).toBeVisible()
  await app.shot('replay-no-handshake')

  await replay(app, 'changed')
  await expect(page.getByRole('group', { name: '$.result.structuredContent.serial' })).toContainText(
    '9007199254740993 → 9007199254740992',
  )
  const report = await app.willSaveAs('report.xml')
  await app.menu('Save report', 'JUnit XML')
  await expect.poll(() => existsSync(report) && box.read(report)).toContain('failures="1"')
  await app.button('Accept…').click()
  await app.button('Accept').click()
  await expect(app.result).toContainText('9007199254740992')
  await replay(app, 'changed')
  await expect(passed(page)).toBeVisible()

  await app.button('Compare').click()
  await page.getByRole('menuitem', { name: /^shop/ }).first().click()
  await expect(page.getByRole('group', { name: '$.result.structuredContent.serial' })).toContainText(
    '9007199254740992 → 9007199254740993',
  )
  await app.shot('compared')

  const junk = box.write('junk.txt', 'no session')
  await app.willOpen(junk)
  await app.menu('Compare', 'With a file…')
  await expect(app.alert).toContainText('junk.txt is not a Wirescope session')
  await expect(page.getByText('FAIL', { exact: true })).toHaveCount(0)

  writeFileSync(path.replace('.jsonl', '.wirescope.json'), '{ "name": "Checkout", "rules": [{ "rule": "ignor" }] }')
  await page.evaluate(() => window.dispatchEvent(new Event('focus')))
  await app.tab('Rules')
  await expect(app.alert).toContainText('line 1: there is no rule "ignor"')
  await expect(page.getByRole('heading', { name: 'Checkout' })).toBeVisible()
})

test('Learn proposes rules, steps can be skipped and sent one by one, and tool changes are sorted @survey', async ({
  app,
}) => {
  await record(app, shop('stricter', 'required'))
  const { page } = app
  await app.button('Replay').click()
  await app.field('Before each run').fill('node -e 0')
  await expect(app.button('Learn what varies…')).toBeDisabled()
  await app.field('It runs as you, in').fill(app.box.dir)
  await app.shot('replay-start')
  await app.button('Learn what varies…').click()
  await expect(app.dialog).toContainText(/3 to 8 real runs.* against shop.*node -e 0.*create_order, 3 to 8 times/s)
  await app.shot('learn-plan')
  await app.button('Make 3 to 8 runs').click()
  await expect(app.dialog).toContainText('createdAt')
  await app.shot('learn')
  await app.button('Add 2 rules').click()
  await expect(page.getByRole('list', { name: 'Rules' })).toContainText('createdAt')
  await expect(page.getByRole('list', { name: 'Rules' })).toContainText('sent in step 3, $.params.arguments.id')
  await app.shot('rules')

  await app.tab('Playback')
  await app.button('Edit step…').click()
  await app.field('Skip this step in replays').check()
  await app.button('Save').click()
  await app.button('Replay').click()
  await app.dialog.getByLabel('Against').selectOption({ label: 'stricter' })
  await app.dialog.getByLabel('Pace').selectOption('step by step')
  await app.button('Run 3 steps').click()
  await expect(page.getByText('Next is step 1: tools/list')).toBeVisible()
  await app.button('Send it').click()
  await expect(page.getByText('Next is step 2: tools/call create_order')).toBeVisible()
  await expect(app.alert).toContainText(/Breaking.*create_order.*note/s)
  await app.shot('stepwise')
  await app.button('Run the rest').click()
  await expect(page.getByText('4 steps: 2 same, 1 changed, 1 skipped')).toBeVisible()
  await app.item('Results', 'create_order').click()
  await expect(page.locator('.diff-rows .piece-rule')).toHaveCount(4)
  await app.shot('excused')
  expect(await app.violations()).toEqual([])
  await app.tab('Rules')
  await page.getByRole('button', { name: /^Do not carry it to step 3, \$\.params/ }).click()
  await expect(page.getByRole('list', { name: 'Rules' })).not.toContainText('sent in')
})

test('a step that was left unsent asks its question, in a replay’s results and in Learn @survey', async ({
  app,
  box,
}) => {
  box.save(nodeServer('counter', fixture('counter-server.mjs'), box.write('count', '2')))
  await box.cli(['shell', '--record', 's.jsonl', '--server', 'counter'], { input: 'call draw\ncall cash {"chip":3}\n' })
  const page = await app.launch({ args: [box.path('s.jsonl')] })
  const question = (within) => within.getByRole('group', { name: 'Question about step 2' })
  await replay(app, 'counter')
  await expect(question(page)).toContainText('sends 3 as “chip”. Step 1, draw, gave 3 as “n”, and now gives 4.')
  await expect(page.getByRole('main')).not.toContainText('add the rule')
  await app.shot('question')
  await question(page).getByRole('button', { name: 'The same thing' }).click()
  await app.button('Change the answer').click()
  await app.button('Unrelated: send 3').click()
  await app.shot('question-answered')
  await app.button('Replay again', question(page)).click()
  await expect(app.rows('chip=3')).toContainText('not yours')

  await app.tab('Rules')
  await app.button('Remove rule 1').click()
  await app.tab('Results')
  await app.button('Learn what varies…').click()
  await app.button('Make 3 to 8 runs').click()
  await question(app.dialog).getByRole('button', { name: 'The same thing' }).click()
  await app.shot('learn-question')
  await app.button('Learn again…').click()
  await app.button('Make 3 to 8 runs').click()
  await app.dialog.getByRole('button', { name: /^(?:Done|Add \d)/ }).click()
  await replay(app, 'counter')
  await expect(passed(page)).toBeVisible()
})

test('the command in a dropped session runs only when chosen, and the session serves as a mock', async ({
  app,
  box,
}) => {
  await box.cli(['call', 'ledger', '--record', 'given.jsonl', '--', process.execPath, fixture('shop-server.mjs')])
  const page = await app.launch({ args: [box.path('given.jsonl')] })
  await app.button('Replay').click()
  await expect(app.button('Run 1 step')).toBeDisabled()
  await app.dialog.getByLabel('Against').selectOption({ label: 'The command in the session' })
  await expect(app.dialog).toContainText(/shop-server\.mjs.*only if you trust/s)
  await app.button('Run 1 step').click()
  await expect(passed(page)).toBeVisible()

  await app.button('Mock').click()
  await app.button('Serve on HTTP').click()
  const url = await page.getByText(/^http:\/\/127/).innerText()
  expect((await box.cli(['call', 'ledger', '--url', url])).stdout).toContain('9007199254740993')
  expect((await box.cli(['call', 'ledger', '--args', '{"year":1}', '--url', url])).code).toBe(1)
  await expect(page.getByText('Last miss')).toContainText('ledger')
  await app.shot('mock')
  await app.button('Stop').click()
  await expect.poll(async () => (await box.cli(['list', '--url', url])).code).toBe(2)
})

test('a long export shows how far it is, and Cancel leaves no file @survey', async ({ app, box }) => {
  const header = '{"wirescope":1,"startedAt":"2026-01-01T00:00:00Z","server":{"name":"long","transport":"stdio"}}\n'
  const line = '{"t":1,"from":"server","msg":{"jsonrpc":"2.0","method":"notifications/message","params":{"data":1}}}\n'
  const page = await app.launch({ args: [box.write('long.jsonl', header + line.repeat(3))] })
  await app.button('Export').click()
  await expect(app.dialog).toContainText('Nothing was recognised as a secret.')
  // It grows after the preview, so that only the export is long.
  appendFileSync(box.path('long.jsonl'), line.repeat(1_000_000))
  await app.willSaveAs('copy.jsonl')
  await app.button('Export…').click()
  await expect(app.dialog.getByRole('progressbar')).toBeVisible()
  const written = () => readdirSync(box.dir).filter((name) => name.startsWith('copy'))
  await expect.poll(written).toEqual([expect.stringMatching(/\.tmp$/)])
  await page.keyboard.press('Escape')
  await expect.poll(written).toEqual([])
})
