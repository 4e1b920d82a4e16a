import { appendFileSync, readFileSync } from 'node:fs'
import fc from 'fast-check'
import { inputSchema, isTrueOf } from '../form-schemas'
import { fixture, linesOf, nodeServer } from '../support'
import { expect, test } from './app'
import { editAtRandom, readScreen } from './form-screen'

const CASES = JSON.parse(readFileSync(fixture('form-cases.json'), 'utf8'))

const openTools = (app, tools, settings) =>
  app.open({ ...nodeServer('echo', fixture('echo-server.mjs'), app.box.write('tools.json', tools)), ...settings })

const callsSent = (box) => linesOf(box.sessions().at(-1)).filter((line) => line.includes('"tools/call"'))

/** The cases say in words what a user does. */
const ACTIONS = [
  [/^type (.*) in `(.*)`(?:, one key at a time)?$/, (app, text, path) => app.field(path).pressSequentially(text)],
  [
    /^leave `(.*)` untouched$/,
    (app, path) => expect(app.page.locator('.field-label', { hasText: path.split('.').at(-1) })).toBeVisible(),
  ],
  [/^choose null for `(.*)`$/, (app, path) => app.button(`Set ${path} to null`).click()],
  [/^choose to include `(.*)`$/, (app, path) => app.button(`Send ${path} empty`).click()],
  [/^add no items$/, (app) => expect(app.page.getByText('[] (empty)')).toBeVisible()],
  [/^erase everything in `(.*)`$/, (app, path) => app.field(path).clear()],
  [/^set `(.*)` to (.*)$/, (app, path, label) => app.field(path).selectOption({ label })],
  [/^pick (.*) from the list for `(.*)`$/, (app, label, path) => app.field(path).selectOption({ label })],
  [/^choose the (.*) variant$/, (app, label) => app.field('Variant of arguments').selectOption({ label })],
  [
    /^add an item to `(.*)` and type (.*) in it$/,
    (app, path, text) =>
      app
        .button(`Add to ${path}`)
        .click()
        .then(() => app.field(`${path}[0]`).pressSequentially(text)),
  ],
  [/^press Enter in `(.*)`$/, (app, path) => app.field(path).press('Enter')],
  [/^enter (.*) as JSON in `(.*)`$/, (app, text, path) => app.field(path).fill(text)],
  [/^replace the JSON in `(.*)` with (.*)$/, (app, path, text) => app.field(path).fill(text)],
  [
    /^run the tool$/,
    (app) =>
      app
        .button('Run')
        .click()
        .then(() => expect(app.result).toContainText('got ')),
  ],
  [
    /^try to run the tool/,
    (app) =>
      app
        .button('Run')
        .click()
        .then(() => expect(app.page.getByText('This is not JSON')).toBeVisible()),
  ],
  [/^run the tool without first leaving/, (app) => app.page.keyboard.press('ControlOrMeta+Enter')],
]

test('every form case puts exactly its arguments on the wire', async ({ app, box }) => {
  await openTools(
    app,
    CASES.map(({ name, inputSchema }) => ({ name, inputSchema })),
  )
  for (const { name, actions, arguments: expected } of CASES) {
    await test.step(name, async () => {
      await app.choose(name)
      for (const action of actions) {
        const [pattern, act] = ACTIONS.find(([known]) => known.test(action))
        await act(app, ...pattern.exec(action).slice(1))
      }
      if (!actions.at(-1).startsWith('run')) await app.button('Run').click()
      await expect(app.result.locator('pre')).toHaveText(`got ${expected}`)
    })
  }
  // One case runs twice, and tries a third time with broken JSON.
  expect(callsSent(box)).toHaveLength(CASES.length + 1)
})

test('for random schemas and random edits, what each control says is what goes over the wire @survey', async ({
  app,
  box,
}) => {
  const schemas = fc.sample(inputSchema, { seed: 20260728, numRuns: Number(process.env.FORM_SCHEMAS ?? 8) })
  const page = await openTools(
    app,
    schemas.map((schema, at) => ({ name: `t${at}`, inputSchema: schema })),
  )
  const send = async () => {
    const before = callsSent(box).length
    await page.keyboard.press('ControlOrMeta+Shift+Enter')
    await expect.poll(() => callsSent(box).length, { intervals: [10] }).toBe(before + 1)
    const text = /"arguments":(.*),"_meta":/.exec(callsSent(box).at(-1))[1]
    await expect(app.result.locator('pre')).toHaveText(`got ${text}`)
    return text
  }
  let checked = 0
  const showsValue = ({ typed, words, keys }, value) => {
    if (keys) return Object.keys(value ?? {}).every((key) => keys.includes(key))
    return typed === undefined ? isTrueOf(words, value) : JSON.stringify(JSON.parse(typed)) === JSON.stringify(value)
  }
  const expectShown = async (text) => {
    for (const { path, typed, words, keys } of await page.evaluate(readScreen)) {
      const value = path.reduce((parent, key) => parent?.[key], JSON.parse(text))
      if (!showsValue({ typed, words, keys }, value))
        throw new Error(`${path.join('.')} shows ${typed ?? words ?? keys}, and ${text} was sent.`)
      checked++
    }
  }
  for (const at of schemas.keys()) {
    await app.item('Tools', `t${at}`).dispatchEvent('click')
    await expect(page.getByRole('heading', { name: `t${at}`, exact: true })).toBeVisible()
    await page.evaluate(editAtRandom, { seed: at, edits: at % 4 === 0 ? 0 : 14 })
    const text = await send()
    await expectShown(text)
    // An earlier call comes back as JSON text, as the JSON view's does.
    await app.menu('Calls', /^\{/)
    await expectShown(text)
    expect(await send()).toBe(text)
    await app.field('Filter tools').fill(`t${at + 1}`)
  }
  expect(checked).toBeGreaterThan(50)
})

const RICH = {
  name: 'rich',
  description: 'A tool with one field of every kind.',
  inputSchema: {
    type: 'object',
    $defs: {
      Node: {
        type: 'object',
        properties: { label: { type: 'string' }, children: { type: 'array', items: { $ref: '#/$defs/Node' } } },
      },
    },
    properties: {
      count: { type: 'integer', minimum: 1, description: 'How many to make.' },
      mode: {
        oneOf: [
          { const: 'f', title: 'Fast' },
          { const: 's', title: 'Slow' },
        ],
      },
      when: { type: 'string', format: 'date' },
      file: { type: 'string', contentEncoding: 'base64' },
      point: { type: 'array', prefixItems: [{ type: 'number' }, { type: 'string' }], items: false },
      labels: { type: 'object', additionalProperties: { type: 'integer' } },
      id: { type: ['string', 'integer'] },
      tree: { $ref: '#/$defs/Node' },
      remote: { $ref: 'http://127.0.0.1:9/schema.json' },
    },
    required: ['count'],
    if: { properties: { mode: { const: 's' } }, required: ['mode'] },
    // oxlint-disable-next-line unicorn/no-thenable -- a JSON Schema keyword
    then: { properties: { delay: { type: 'number' } } },
  },
}

test('titled enums, tuples, maps, unions, recursion, conditions, dates and files all have controls', async ({
  app,
  box,
}) => {
  await openTools(app, [RICH])
  await app.field('count').fill('2')
  await expect(app.field('delay')).toHaveCount(0)
  await app.field('mode').selectOption({ label: 'Slow' })
  await app.field('delay').fill('0.50')
  await app.field('Pick when').fill('2026-03-04')
  await app.field('File for file').setInputFiles(box.write('note.bin', Buffer.from([0, 255, 16])))
  await app.button('Add to point').click()
  await app.field('point[0]').fill('1e3')
  await app.field('point[1]').fill('x')
  await app.button('Include labels').click()
  await app.button('Add a key to labels').click()
  await app.field('Key 1 of labels').fill('10')
  await app.field('labels.10').fill('7')
  await app.field('Variant of id').selectOption({ label: 'integer' })
  await app.field('id').fill('5')
  await app.button('Include tree').click()
  await app.button('Add to tree.children').click()
  await app.field('tree.children[0].label').fill('leaf')
  await app.field('remote').fill('[1.0]')
  await app.shot('rich-form')
  await app.button('Run').click()
  await expect(app.result.locator('pre')).toHaveText(
    'got {"count":2,"mode":"s","when":"2026-03-04","file":"AP8Q","point":[1e3,"x"],"labels":{"10":7},"id":5,"tree":{"children":[{"label":"leaf"}]},"remote":[1.0],"delay":0.50}',
  )
})

const NOTE = {
  name: 'note',
  inputSchema: {
    type: 'object',
    properties: { title: { type: 'string', minLength: 3 }, stars: { type: 'integer', maximum: 5 } },
    required: ['title'],
  },
}

test('validation is inline, Send anyway sends, and the form and the JSON stay in step', async ({ app, box }) => {
  const page = await openTools(app, [NOTE])
  await app.field('stars').fill('1.')
  await expect(page.getByText('This is not a JSON number')).toBeVisible()
  await app.field('stars').fill('9')
  await expect(page.getByText('It must be at most 5.')).toBeVisible()
  await app.button('Run').click()
  await expect(page.getByText('This is required.', { exact: true })).toBeVisible()
  await app.shot('invalid-form')
  expect(callsSent(box)).toHaveLength(0)
  await app.button('Send anyway').click()
  await expect(app.result).toContainText('got {"stars":9}')

  await app.tab('JSON')
  await expect(page.getByRole('group', { name: 'Arguments as JSON' })).toContainText('"stars": 9')
  await app.write('Arguments as JSON', '{"other": 9007199254740993, "title": "abc", }')
  await expect(app.alert).toContainText('This is not JSON')
  await page.keyboard.press('ArrowLeft')
  await page.keyboard.press('Backspace')
  await page.keyboard.type('"sta')
  await expect(page.locator('.suggest-widget')).toContainText('stars')
  await app.shot('json-view')
  await page.keyboard.press('Escape')
  await page.keyboard.press('ControlOrMeta+A')
  await page.keyboard.type('{"other": 9007199254740993, "title": "abc"}')
  await page.keyboard.press('ControlOrMeta+Enter')
  await expect(app.result).toContainText('got {"other":9007199254740993,"title":"abc"}')
  await app.tab('Form')
  await expect(app.field('title')).toHaveValue('abc')
  await expect(app.field('stars')).toHaveValue('')
  await expect(app.field('other')).toHaveValue('9007199254740993')

  const sent = callsSent(box).length
  await app.button('Run').dblclick({ delay: 60 })
  await app.rows('note other').last().click()
  await app.button('Edit and resend').click()
  for (const count of [2, 3]) {
    await app.button('Send').click()
    await expect.poll(() => callsSent(box)).toHaveLength(sent + count)
  }
  const ids = callsSent(box).map((line) => JSON.parse(line).msg.id)
  expect(new Set(ids).size).toBe(sent + 3)
})

test('samples, saved calls, earlier calls and calls in the traffic all fill the form', async ({ app }) => {
  const page = await openTools(app, [NOTE])
  await app.menu('Form actions', 'Fill with a sample')
  await app.button('Run').click()
  await expect(app.result).toContainText('got {"title":"sample title","stars":1}')
  await app.field('title').fill('kept')
  await app.menu('Form actions', 'Save this call…')
  await app.field('Name').fill('my favourite')
  await page.keyboard.press('Enter')
  await expect(app.dialog).toHaveCount(0)

  await app.rows('note title').click()
  await app.button('Open in form').click()
  await expect(app.field('title')).toHaveValue('sample title')
  await app.quit()
  await app.launch()
  await app.connect('echo')
  await app.menu('Calls', 'my favourite')
  await expect(app.field('title')).toHaveValue('kept')
  await app.menu('Calls', /sample title/)
  await expect(app.field('title')).toHaveValue('sample title')
})

test('cyclic and explosive schemas and patterns leave the window working @survey', async ({ app }) => {
  const $defs = Object.fromEntries(
    Array.from({ length: 40 }, (_, at) => [
      `d${at}`,
      { allOf: [{ $ref: `#/$defs/d${at + 1}` }, { $ref: `#/$defs/d${at + 1}` }] },
    ]),
  )
  const page = await openTools(app, [
    {
      name: 'cycle',
      inputSchema: {
        type: 'object',
        properties: { a: { $ref: '#/properties/a' }, self: { $ref: '#' } },
        required: ['self'],
      },
    },
    {
      name: 'bomb',
      inputSchema: {
        type: 'object',
        $defs: { ...$defs, d40: { type: 'string' } },
        properties: { a: { $ref: '#/$defs/d0' } },
      },
    },
    { name: 'regex', inputSchema: { type: 'object', properties: { a: { type: 'string', pattern: '^(a+)+$' } } } },
  ])
  for (const [tool, text, sent] of [
    ['cycle', '1', '1'],
    ['bomb', 'x', '"x"'],
    ['regex', `${'a'.repeat(50)}!`, `"${'a'.repeat(50)}!"`],
  ]) {
    await app.choose(tool)
    await app.field('a').fill(text)
    await expect(page.getByText('Not validated')).toBeVisible()
    await app.button('Run').click()
    await expect(app.result).toContainText(`got {"a":${sent}}`)
  }
})

test('results of every kind are drawn as data, checked against outputSchema, and saved', async ({ app, box }) => {
  const wav = Buffer.concat([
    Buffer.from('524946462c00000057415645666d74201000000001000100401f0000401f0000010008006461746108000000', 'hex'),
    Buffer.alloc(8, 128),
  ])
  const svg = Buffer.from(
    '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20"><rect width="40" height="20" fill="teal"/></svg>',
  )
  const content = [
    { type: 'text', text: '<img src=x onerror="document.title=1">' },
    { type: 'image', mimeType: 'image/svg+xml', data: svg.toString('base64') },
    { type: 'audio', mimeType: 'audio/wav', data: wav.toString('base64') },
    { type: 'resource', resource: { uri: 'file:///a.bin', blob: Buffer.alloc(6_000_000, 7).toString('base64') } },
  ]
  const page = await openTools(app, [
    {
      name: 'mixed',
      inputSchema: { type: 'object' },
      outputSchema: { type: 'object', properties: { n: { type: 'string' } } },
      result: { content, structuredContent: { n: 1 } },
    },
  ])
  await app.run('mixed')
  await expect(app.result).toContainText('breaks outputSchema')
  await expect(app.result).toContainText('/n: It must be text, not a number.')
  await expect(app.result).toContainText('<img src=x onerror=')
  await expect(app.result.locator('img[alt]')).toHaveJSProperty('naturalWidth', 40)
  await expect(app.result.locator('audio')).toHaveJSProperty('duration', 0.001)
  await expect(app.result).toContainText('6.0 MB')
  await app.shot('mixed-result')
  const saved = await app.willSaveAs('result.json')
  await app.button('Save the result').click()
  await expect(page.getByText(`Saved ${saved}`)).toBeVisible()
  expect(JSON.parse(box.read(saved)).content).toEqual(content)
  expect(await page.title()).toBe('Wirescope')
})

test('a watched file restarts the server, keeps the form, and runs the last call again', async ({ app, box }) => {
  await openTools(app, [NOTE], { watch: ['tools.json'] })
  await app.field('Again on restart').check()
  await app.run('note', { title: 'kept' })
  await expect(app.result).toContainText('got {"title":"kept"}')
  appendFileSync(box.path('tools.json'), 'broken')
  await expect(app.alert.first()).toContainText('exited with code 1')
  box.write('tools.json', [{ ...NOTE, result: { content: [{ type: 'text', text: 'second version' }] } }])
  await expect(app.result).toContainText('second version')
  await expect(app.field('title')).toHaveValue('kept')
})
