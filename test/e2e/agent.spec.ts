import { modelEndpoint } from '../model-endpoint'
import { CLI, nodeServer, official, UNRULY } from '../support'
import { expect, test } from './app'

const EVERYTHING = nodeServer('everything', official('everything'))
const runOf = (app) => app.page.getByRole('region', { name: 'Agent run' })

async function withModel(app, script, provider, ...servers) {
  const model = await modelEndpoint(app.box, script)
  app.box.write('data/settings.json', { wirescope: 1, model: { provider, url: model.url, name: 'local' } })
  await app.open(...servers)
  await expect(app.page.getByRole('listbox', { name: 'Tools' }).getByRole('option').first()).toBeVisible()
  return model
}

async function give(app, task, { mode = 'all tools', isAllowed = true } = {}) {
  await app.button('All servers').click()
  await app.tab('Agent')
  await app.page.getByRole('textbox', { name: 'Task' }).fill(task)
  await app.page.getByRole('combobox', { name: 'Mode' }).selectOption(mode)
  await app.field('Allow every call without asking').setChecked(isAllowed)
  await app.button('Start').click()
}

for (const [provider, tag] of [['openai-compatible'], ['anthropic', '@survey']]) {
  test(`${provider}: calls wait for approval, replies stream, and the run replays`, { tag }, async ({ app, box }) => {
    let goOn
    const pause = new Promise((resolve) => (goOn = resolve))
    const calls = [
      ['unruly__echo_raw', '{"n": 9007199254740993}'],
      ['unruly__flood', '{"count":2}'],
      ['unruly__crash', '{}'],
    ]
    const model = await modelEndpoint(box, ({ results }) =>
      results.length === 0 ? { text: 'I will try three tools.', calls } : { text: 'First half, second half', pause },
    )
    await app.open(nodeServer('unruly', UNRULY))
    await app.button('All servers').click()
    await app.tab('Agent')
    await app.button('Choose a model…').click()
    await app.page.getByRole('combobox', { name: 'Protocol' }).selectOption(provider)
    await app.field('Address').fill(model.url)
    await app.field('Model name').fill('local')
    await app.field('API key').fill('sk-sesame')
    await expect(app.dialog).toContainText('no keychain')
    await app.shot('model')
    await app.button('Save').click()
    await give(app, 'Try the tools', { isAllowed: false })

    const run = runOf(app)
    await expect(app.button('Allow')).toHaveCount(3)
    await expect(app.rows('tools/call')).toHaveCount(0)
    await app.shot('agent-approval')
    await app.button('Deny').last().click()
    for (const left of [2, 1]) {
      await expect(app.button('Allow')).toHaveCount(left)
      expect(model.requests).toHaveLength(1)
      await app.button('Allow').first().click()
    }
    await expect(run).toContainText('First half,')
    await expect(run).not.toContainText('second half')
    goOn()
    await expect(run).toContainText('second half')
    expect(model.requests[1]).toMatchObject({
      key: 'sk-sesame',
      results: [expect.stringContaining('{"n":9007199254740993}'), 'flood done 2', 'The user did not allow this call.'],
    })
    expect(box.read('data/settings.json')).not.toContain('sesame')

    await app.button('frame').last().click()
    await expect(app.detail).toContainText('"name": "flood"')
    await app.button('Replay without the model…').click()
    await expect(app.dialog).toContainText('echo_raw')
    await expect(app.dialog).toContainText('flood')
    await app.dialog.locator('[type=submit]').click()
    await expect(
      app.page.getByRole('listbox', { name: 'Results' }).getByRole('option', { name: /flood/ }),
    ).toContainText('same')
    expect(model.requests).toHaveLength(2)
  })

  test(`${provider}: errors, 429, a cut stream, the step limit and Stop @survey`, async ({ app }) => {
    let refusals = 0
    const replies = {
      busy: () => (refusals++ < 2 ? { status: 429 } : { text: 'Worth the wait.' }),
      full: () => ({ status: 429, message: 'Slow down.' }),
      key: () => ({ status: 401, message: 'Bad key.' }),
      reset: () => ({ text: 'Half of it', cut: 'reset' }),
      close: () => ({ text: 'Half of it', cut: 'close' }),
      loop: () => ({ calls: [['unruly__echo_raw', '{}']] }),
      stray: ({ results }) => (results.length > 0 ? { text: 'I was told.' } : { calls: [['no_such_tool', '{']] }),
      hang: () => ({ calls: [['unruly__hang', '{}']] }),
    }
    await withModel(app, (asked) => replies[asked.task](asked), provider, nodeServer('unruly', UNRULY))
    for (const [task, words] of Object.entries({
      busy: 'Worth the wait.',
      full: 'HTTP 429, 3 times: Slow down.',
      key: 'HTTP 401: Bad key.',
      reset: 'stream broke off',
      close: 'stream broke off',
      loop: 'the limit of 10 steps',
      stray: 'I was told.',
    })) {
      await give(app, task)
      await expect(runOf(app)).toContainText(new RegExp(`^${task}.*${words}`))
    }
    await give(app, 'hang')
    await expect(app.rows('hang')).toContainText('pending')
    await app.button('Stop').click()
    await expect(runOf(app)).toContainText('Stopped.')
    await expect(app.rows('requestId=')).toHaveCount(1)
  })
}

test('through the index the model sees two tools, and independent calls overlap @survey', async ({ app }) => {
  const slow = [
    'call_tool',
    '{"name":"everything__trigger-long-running-operation","arguments":{"duration":30,"steps":1}}',
  ]
  const model = await withModel(
    app,
    ({ results }) => ({
      calls: results.length === 0 ? [['search_tools', '{"query":"long operation"}']] : [slow, slow],
    }),
    'openai-compatible',
    EVERYTHING,
  )
  await give(app, 'Two slow jobs', { mode: 'search' })
  await expect(app.rows('trigger-long').filter({ hasText: 'pending' })).toHaveCount(2)
  expect(model.requests[1]).toMatchObject({
    tools: ['search_tools', 'call_tool'],
    results: [expect.stringContaining('everything__trigger-long')],
  })
})

test('an orchestrated task survives a failed subtask @survey', async ({ app }) => {
  const subtasks = ['Add the numbers 20 and 22', 'Echo the message 你好', 'Get a tiny image']
  let tries = 0
  const script = ({ task, tools, results }) => {
    if (tools.includes('plan')) return { calls: [['plan', JSON.stringify({ subtasks })]] }
    if (task.startsWith('The task:'))
      return { text: 'The sum is 42 and the echo came back. The image could not be fetched.' }
    if (task === subtasks[2] || (task === subtasks[1] && tries++ === 0))
      return { status: 400, message: 'The context is too long.' }
    if (results.length > 0) return { text: results[0] }
    return {
      calls: [
        task === subtasks[0] ? ['everything__get-sum', '{"a":20,"b":22}'] : ['everything__echo', '{"message":"你好"}'],
      ],
    }
  }
  const model = await withModel(app, script, 'anthropic', EVERYTHING)
  await give(app, 'Add 20 and 22, echo a greeting, and fetch an image', { mode: 'orchestrated' })
  await expect(runOf(app)).toContainText('The sum is 42 and')
  expect(
    await runOf(app)
      .locator('.subtask > .row svg')
      .evaluateAll((icons) => icons.map(({ ariaLabel }) => ariaLabel)),
  ).toEqual(['done', 'done', 'failed'])
  const { tools } = model.requests.find(({ task }) => task === subtasks[0])
  expect(tools).toContain('everything__get-sum')
  expect(tools).not.toContain('everything__get-tiny-image')
  expect(model.requests.at(-1).task).toMatch(/is 42[^]*Echo: 你好[^]*FAILED: .*too long/)
  await app.shot('agent')
})

test('the model drafts the answer to a sampling request @survey', async ({ app }) => {
  const assistant = nodeServer('assistant', CLI, 'example', 'dev-assistant')
  await withModel(app, ({ task }) => ({ text: `Add ${task}` }), 'openai-compatible', assistant)
  await app.run('generate_commit_message', { diff: '+a line' })
  await app.button('Ask the model').click()
  await expect(app.page.getByRole('textbox', { name: 'The whole result' })).toHaveValue(/Add \+a line/)
  await app.shot('sampling-model')
  await app.button('Answer').click()
  await expect(app.result).toContainText('Add +a line')
})
