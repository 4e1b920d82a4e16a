/** A suite of 15 steps on two official servers is built in the window alone, and then run as CI would. */
import { expect, test } from '../e2e/app'
import { nodeServer, official, Sandbox } from '../support'

const ADA = { name: 'Ada', entityType: 'person', observations: ['writes programs'] }
const ENGINE = { name: 'Engine', entityType: 'machine', observations: [] }
const RELATION = { from: 'Ada', to: 'Engine', relationType: 'programs' }

test('15 steps on server-filesystem and server-memory pass from a clean data folder', async ({ app, box }) => {
  const [note, moved] = [box.path('shop/files/notes/a.txt'), box.path('shop/files/notes/b.txt')]
  box.write('shop/files/README.md', 'Hello\n')
  const calls = {
    files: [
      ['create_directory', { path: box.path('shop/files/notes') }],
      ['write_file', { path: note, content: 'first' }],
      ['read_text_file', { path: note }],
      ['edit_file', { path: note, edits: [{ oldText: 'first', newText: 'second' }] }],
      ['list_directory', { path: box.path('shop/files') }],
      ['read_text_file', { path: moved }],
      ['list_allowed_directories', {}],
    ],
    memory: [
      ['create_entities', { entities: [ADA, ENGINE] }],
      ['create_relations', { relations: [RELATION] }],
      ['add_observations', { observations: [{ entityName: 'Engine', contents: ['computes'] }] }],
      ['search_nodes', { query: 'programs' }],
      ['open_nodes', { names: ['Engine'] }],
      ['delete_relations', { relations: [RELATION] }],
      ['delete_entities', { entityNames: ['Ada', 'Engine'] }],
      ['read_graph', {}],
    ],
  }
  const memory = { ...nodeServer('memory', official('memory')), env: { MEMORY_FILE_PATH: box.path('memory.jsonl') } }
  const page = await app.open(nodeServer('files', official('filesystem'), box.path('shop/files')), memory)
  await app.electron.evaluate(({ dialog }, path) => {
    dialog.showOpenDialog = async () => ({ filePaths: [path] })
  }, box.path('shop'))
  await app.button('Open a project folder').click()

  for (const [server, list] of Object.entries(calls)) {
    if (server === 'memory') await app.connect(server)
    for (const [at, [tool, args]] of list.entries()) {
      await app.choose(tool)
      await app.tab('JSON')
      await app.write('Arguments as JSON', JSON.stringify(args))
      await app.button('Run').click()
      const rows = app.rows('tools/call')
      await expect(rows).toHaveCount(at + 1)
      await expect(rows.last()).not.toContainText('pending')
      // The files' steps are added one by one, and the memory's session is turned into a scenario whole.
      if (server === 'memory') continue
      await rows.last().click({ button: 'right' })
      await page.getByRole('menuitem', { name: 'Add to a scenario…' }).click()
      if (at === 0) await app.field('File name').fill(server)
      await app.button('Add').click()
      await expect(app.dialog).toBeHidden()
    }
  }
  await app.item('Sessions', 'memory').click({ button: 'right' })
  await page.getByRole('menuitem', { name: 'Turn into a scenario…' }).click()
  await app.field('File name').fill('memory')
  await app.button('Write it').click()
  await expect(page.getByRole('listbox', { name: 'Steps' })).toContainText('read_graph')
  await app.shot('scenario-from-session')

  const clean = new Sandbox()
  box.cleanups.push(() => clean.close())
  const { code, stdout } = await clean.cli(['test', box.path('shop'), '--yes', '--json'])
  const steps = JSON.parse(stdout).sessions.flatMap((report) => report.steps)
  expect([code, steps.filter(({ method, verdict }) => method === 'tools/call' && verdict === 'same').length]).toEqual([
    0, 15,
  ])
})
