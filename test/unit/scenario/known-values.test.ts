/** What a click on a value writes into a scenario that has run. */
import { expect } from 'vitest'
import { saveServer } from '@main/config/servers'
import { test } from '../operations/tides'
import { Stage } from '../replay/stage'

const FILE = `steps:
  - { call: create_ticket, args: { title: "t-\${random}" }, save: { id: $.json.id } }
  - { call: get_ticket, args: { id: "\${id}" } }`

test.for([116, 7])(
  'a saved id of %i is written as its variable, and an equal number is not',
  async (id, { box, workspace }) => {
    let title
    const desk = new Stage(box, {
      create_ticket: (given) => ({ id, title: (title = given.title), code: 'K-90' }),
      get_ticket: () => 'Open',
    })
    desk.list = () => ({ tools: [] })
    await desk.listen()
    const server = await saveServer(desk.server)
    const path = box.write('a.wirescope.yaml', FILE)
    const { scenarios } = workspace
    await scenarios.run({ path, serverId: server.id, breakpoints: [] })
    const written = async (entry, step) =>
      JSON.parse(await scenarios.withValues(path, JSON.stringify(entry), step && { step, ranAs: step }))
    const expected = async (where, equals, step = 2) => (await written({ path: where, equals }, step)).equals

    expect(await expected('$.json.id', id)).toBe('${id}')
    expect(
      await expected('$.json', { ticket_id: `${id}`, total: id, votes: id, user_id: id, url: `/tickets/${id}` }),
    ).toEqual({
      ticket_id: '${id:text}',
      total: id,
      votes: id,
      user_id: id,
      url: '/tickets/${id}',
    })
    expect(await expected('$.text', `Ticket #${id} has ${id} votes, costs $${id}, took ${id}.5 ms, not 1${id}`)).toBe(
      `Ticket #\${id} has ${id} votes, costs $${id}, took ${id}.5 ms, not 1${id}`,
    )
    expect(await expected('$.json', { id, title }, 1)).toEqual({ id: '${id}', title: 't-${random}' })
    expect(await written({ path: '$.json.id', equals: id }, 1)).toEqual({ path: '$.json.id', type: 'number' })
    expect(await written({ call: 'rate_ticket', args: { id, stars: id } })).toMatchObject({
      args: { id: '${id}', stars: id },
    })
    expect(await written({ read: `desk://tickets/${id}` })).toEqual({ read: 'desk://tickets/${id}' })

    box.write('a.wirescope.yaml', FILE.replace('id: $.json.id', 'id: $.json.id, code: $.json.code'))
    scenarios.noteSaved(path, 1, 'code', '$.json.code', 'create_ticket')
    expect(await expected('$.text', 'Your code K-90')).toBe('Your code ${code}')
  },
)

test('a fresh value of an earlier step is expected by its name, and never as it was', async ({ box, workspace }) => {
  let title
  const desk = new Stage(box, {
    create_ticket: (given) => ({ id: 116, title: (title = given.title) }),
    get_ticket: () => ({ said: `About ${title}` }),
  })
  desk.list = () => ({ tools: [] })
  await desk.listen()
  const { id: serverId } = await saveServer(desk.server)
  const { scenarios } = workspace
  const path = box.path('a.wirescope.yaml')
  const run = (text) => scenarios.run({ path: box.write('a.wirescope.yaml', text), serverId, breakpoints: [] })
  const click = () =>
    scenarios.withValues(path, JSON.stringify({ path: '$.json.said', equals: `About ${title}` }), { step: 2, ranAs: 2 })

  await run(FILE)
  await expect(click()).rejects.toThrow('holds the ${random} of step 1, which is new in each run')
  for (const mended of [
    FILE.replace('random', 'uuid#t'),
    FILE.replace('$.json.id', '$.json.id, title: $.json.title'),
  ]) {
    await run(mended)
    expect((await run(`${mended.slice(0, -2)}, expect: [${await click()}] }`)).passed).toBe(true)
  }
})
