import { randomBytes, randomUUID } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { describe, expect } from 'vitest'
import { describeLearned } from '@main/cli/learned'
import { LEARN_RUNS } from '@shared/replay'
import { test } from '../box'
import { stage, useDataFolder } from './stage'

useDataFolder()

const DATA = '$.result.structuredContent'
const TEXT = '$.result.content[0].text'
const twins = (data, text = data) => ({
  content: [{ type: 'text', text: JSON.stringify(text) }],
  structuredContent: data,
})
const turns = (...values) => {
  let turn = 0
  return () => values[Math.min(turn++, values.length - 1)]
}
const once = (box, tool) => stage(box, { tool }, (call) => call('tool'))

describe.concurrent('Learn', () => {
  test('makes its fewest runs of a steady server, and has nothing to say', async ({ box }) => {
    const learned = await (await once(box, () => 'Fine')).learn()
    expect(learned).toMatchObject({ rules: [], caveats: [], runs: LEARN_RUNS.least })
  })

  test('widens a rule that fails on the further run, and tries it again', async ({ box }) => {
    const next = turns(50.1, 50.2, 50.15, 50.12, 54, 51, 52)
    const server = await once(box, () => ({ level: next() }))
    const { runs, caveats } = await server.learn()
    server.tools.tool = () => ({ level: 54.5 })
    expect([runs > 4, caveats, await server.changes()]).toEqual([true, [], []])
  })

  test('fails the command if a step is unstable, although the replay after it passes', async ({ box }) => {
    const next = turns('Fine', 'Fine', { isError: true, content: [{ type: 'text', text: 'Busy' }] }, 'Fine')
    const { path, server } = await once(box, next)
    expect(
      await box.cli(['replay', path, '--learn', '--url', server.url, '--protocol', server.protocol]),
    ).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/This run passed, but the next may not\. Step 1: It differed in 1 of/),
    })
    expect((await box.cli(['replay', path, '--url', server.url, '--protocol', server.protocol])).code).toBe(0)
  })

  test.for([true, false])(
    'says if a list passes with what an earlier run left (the id is given at once: %s)',
    async (givesId, { box }) => {
      const notes = [{ id: 10, title: 'Roof' }]
      const create = ({ title }) => {
        notes.unshift({ id: notes[0].id + 1, title })
        return givesId ? { id: notes[0].id } : 'Saved'
      }
      const server = await stage(box, { create_note: create, list_notes: () => ({ notes }) }, async (call) => {
        await call('create_note', { title: 'Milk' })
        await call('list_notes')
      })
      const stale = { step: 2, kind: 'loose', message: expect.stringContaining('saves nothing') }
      expect((await server.learn()).caveats).toEqual(givesId ? [] : [stale])
    },
  )

  test('links an id that is made of the date, although it was the same in every run', async ({ box }) => {
    const id = `report-${new Date().toISOString().slice(0, 10).replaceAll('-', '')}`
    const tools = { create_report: () => ({ id }), get_report: (given) => `Here is ${given.id}` }
    const server = await stage(box, tools, async (call) => call('get_report', await call('create_report')))
    expect((await server.learn()).rules).toMatchObject([
      { rule: 'link', value: expect.stringMatching(/^report-\{date YYYYMMDD/), to: [{ step: 2 }, { step: 2 }] },
    ])
  })

  test('holds a list to the ids of this run: one that nothing sends back, and one that was deleted', async ({
    box,
  }) => {
    let [notes, id, isSaving, isDeleting] = [[], 10, true, true]
    const tools = {
      create_note: ({ title }) => {
        if (isSaving) notes.unshift({ id: id + 1, title })
        return { id: ++id }
      },
      delete_note: (given) => {
        if (isDeleting) notes = notes.filter((note) => note.id !== given.id)
        return 'Deleted'
      },
      list_notes: () => ({ notes }),
    }
    const server = await stage(box, tools, async (call) => {
      const draft = await call('create_note', { title: 'Draft' })
      await call('create_note', { title: 'Milk' })
      await call('delete_note', draft)
      await call('list_notes')
    })
    await server.learn()
    expect(await server.changes()).toEqual([])
    isSaving = false
    expect(await server.changes()).toEqual([`4 ${DATA}.notes[0].id`])
    isSaving = true
    isDeleting = false
    expect(await server.changes()).toEqual([`4 ${DATA}.notes[1]`])
  })

  test('says which steps no rule makes both stable and sharp', async ({ box }) => {
    let [turn, stock] = [0, 40]
    const tools = {
      motto: () => ({ motto: ['Be kind to all', 'Look up', 'All things pass', 'Never give up'][turn++ % 4] }),
      flaky: () => (stock % 2 ? 'Fine' : { content: [{ type: 'text', text: 'Busy' }], isError: true }),
      sell: () => ({ stock: stock-- }),
      make: () => ({ id: randomUUID() }),
    }
    const server = await stage(box, tools, async (call) => {
      for (const name of Object.keys(tools)) await call(name)
    })
    const { caveats, changed, runs } = await server.learn()
    expect(caveats).toEqual([
      { step: 1, kind: 'loose', message: expect.stringContaining('other words would pass') },
      { step: 2, kind: 'unstable', message: expect.stringContaining('will fail now and then') },
      { step: 3, kind: 'expires', message: expect.stringContaining('will reach 0 in about 3') },
    ])
    expect([changed, runs <= LEARN_RUNS.most]).toEqual([[2], true])
  })

  test('shows each value in its place and in plain words, but no secret', async ({ box }) => {
    const secrets = []
    const secret = () => secrets[secrets.push(`pw${randomBytes(9).toString('hex')}`) - 1]
    const next = turns(0.911, 0.912, 0.9105, 0.9115, 0.9112)
    const tool = () => ({
      title: 'Tides',
      score: next(),
      password: secret(),
      note: `token: ${secret()} for ${randomUUID()}`,
    })
    const learned = await (await once(box, tool)).learn()
    expect(learned.explanations).toHaveLength(learned.rules.length)
    expect(learned.explanations[0]).toMatchObject({
      sentence: expect.stringMatching(/^"score" may be a number from 0\.89\d* to 0\.92\d*\.$/),
      excerpt: { before: '"title": "Tides", "score": ', value: '0.911' },
      seen: ['0.912', '0.9105', '0.9115'],
      misses: [],
    })
    const printed = describeLearned('rules.json', learned)
    expect(printed).toContain('"score": ‹0.911›')
    expect(printed).not.toContain('$.result')
    expect(secrets.filter((own) => (JSON.stringify(learned) + printed).includes(own.slice(0, 10)))).toEqual([])
  })
})

describe.concurrent('a result with a twin', () => {
  const ticket = (title = 'Printer') => ({ id: randomUUID(), title, at: new Date().toISOString() })

  test('has each rule and each difference once, and a text that stops agreeing is caught', async ({ box }) => {
    const tools = { make: () => twins(ticket()), get: ({ id }) => twins({ id }) }
    const server = await stage(box, tools, async (call) => call('get', { id: (await call('make')).id }))
    const { rules } = await server.learn()
    expect(rules.map(({ rule, path }) => `${rule} ${path}`)).toEqual([`link ${DATA}.id`, `template ${DATA}.at`])
    expect(await server.changes()).toEqual([])
    tools.make = () => twins(ticket('Scanner'))
    expect(await server.changes()).toEqual([`1 ${DATA}.title`])
    tools.make = () => ((data) => twins(data, { ...data, id: randomUUID() }))(ticket())
    expect(await server.changes()).toEqual([`1 ${TEXT}.id`])
  })

  test('keeps to a stored file that has a rule for each', async ({ box }) => {
    const server = await once(box, () => twins(ticket()))
    const rules = [DATA, TEXT].flatMap((root) => [
      { rule: 'template', path: `${root}.id`, template: '{uuid}' },
      { rule: 'template', path: `${root}.at`, template: '{now}' },
    ])
    box.write('session.wirescope.json', { learned: true, rules })
    server.tools.tool = () => twins(ticket(), ticket())
    const report = await server.replay()
    expect([report.passed, report.rules.map(({ matched }) => matched)]).toEqual([true, [1, 1, 1, 1]])
    server.tools.tool = () => twins(ticket('Scanner'))
    expect(await server.changes()).toEqual([`1 ${DATA}.title`])
  })
})

test.concurrent.for([
  ['JSON with a twin', (notes) => twins({ notes })],
  ['JSON in a text', JSON.stringify],
  ['lines', (notes) => notes.map(({ id, title }) => `#${id} ${title}`).join('\n')],
])('a list in %s that has rolled on is updated, and holds after that', async ([, say], { box }) => {
  const notes = [{ id: 7, title: 'Roof' }]
  let title = 'Milk'
  const tools = {
    add: () => ({ id: notes[notes.push({ id: notes.length + 7, title }) - 1].id }),
    get: () => 'ok',
    list: () => say(notes.slice(-6)),
  }
  const server = await stage(box, tools, async (call) => {
    await call('get', await call('add'))
    await call('list')
  })
  await server.learn()
  for (let run = 0; run < 3; run++) expect(await server.changes()).toEqual([])
  title = 'Cream'
  expect(await server.changes()).toHaveLength(1)
  await server.update()
  expect(readFileSync(server.path, 'utf8')).toContain('Cream')
  expect(await server.changes()).toEqual([])
})
