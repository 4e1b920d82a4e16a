import { rmSync } from 'node:fs'
import { fixture, nodeServer, official, Sandbox } from '../support'
import { expect, test } from './app'

const step = (app, title) =>
  app.page.getByRole('listbox', { name: 'Steps' }).getByRole('option').filter({ hasText: title })

async function openProject(app, folder) {
  await app.willOpen(folder)
  await app.button('Open a project folder').click()
}

async function pick(app, value, action) {
  await app.page.getByRole('group', { name: 'Answer' }).getByRole('button', { name: value }).first().click()
  await app.page.getByRole('menuitem', { name: action }).click()
}

async function runScenario(app, outcome) {
  await app.button('Run').click()
  await expect(app.page.getByText(outcome)).toBeVisible()
}

test('a scenario is built by clicking, follows its file, pauses, and passes on the command line', async ({
  app,
  box,
}) => {
  const path = 'shop/tests/tickets.wirescope.yaml'
  box.write('shop/README.md', '')
  const page = await app.open(nodeServer('tickets', fixture('ticket-server.mjs')))
  await openProject(app, box.path('shop'))
  await app.run('open_ticket', { title: '打印机着火了' })
  await app.menu('Form actions', 'Save in the project…')
  await app.field('Name').fill('On fire')
  await app.button('Save', app.dialog).click()
  await app.menu('Form actions', 'Add to a scenario…')
  await app.field('File name').fill('tests/tickets')
  await app.shot('scenario-add')
  await app.button('Add').click()
  await app.menu('Form actions', 'Clear the form')
  await app.menu('Calls', 'On fire')
  await expect(app.field('title')).toHaveValue('打印机着火了')

  await app.item('Scenarios', 'tests/tickets').click()
  await runScenario(app, 'PASS 1 step')
  await pick(app, '"open"', 'Expect this value')
  await expect(page.getByRole('region', { name: 'Step' })).toContainText('$.json.status equals "open"')
  await pick(app, /^\d+$/, 'Save for a later step…')
  await app.button('Save', app.dialog).click()
  await expect(page.getByRole('region', { name: 'Step' })).toContainText('${id} from $.json.id')

  // Another editor adds to the file.
  const added =
    "  # Mine\n  - name: it reads back\n    call:   read_ticket\n    args: {id: '${id}'}\n    expect:\n      - { path: $.text, includes: flood }\n"
  box.write(path, `${box.read(path)}${added}finally:\n  - { call: close_ticket, args: { id: '\${id}' } }\n`)
  await step(app, 'it reads back').locator('.step-breakpoint').click()
  await app.button('Run').click()
  await expect(step(app, 'it reads back')).toContainText('paused')
  await expect(app.rows('open_ticket')).toBeVisible()
  await expect(app.rows('read_ticket id')).toHaveCount(0)
  await app.button('Continue').click()
  await expect(page.getByRole('region', { name: 'Step' })).toContainText(
    /Line \d+, \$\.text: expected to include "flood", got ".*打印机/,
  )
  await expect(step(app, 'close_ticket')).toContainText('passed')
  await app.shot('scenario')
  await app.button('Frames').click()
  await expect(app.rows('read_ticket id')).toHaveAttribute('aria-selected', 'true')
  await expect(app.detail).toContainText('tools/call')

  await step(app, 'it reads back').locator('.step-breakpoint').click()
  await app.tab('File')
  await app.write('Scenario file', box.read(path).replace('includes', 'inclueds'))
  await app.button('Save').click()
  await expect(app.alert).toContainText('The nearest is "includes"')
  await app.shot('scenario-file')
  await app.write('Scenario file', box.read(path).replace('inclueds: flood', 'includes: 着火'))
  await runScenario(app, 'PASS 3 steps')
  await app.tab('Coverage')
  await expect(page.getByText('tool crash')).toBeVisible()
  await app.tab('Steps')
  await step(app, 'open_ticket').click()
  await app.button('Run this step').click()
  await expect(step(app, 'it reads back')).toContainText('not run')
  await expect(step(app, 'open_ticket')).toContainText('passed')
  await expect(app.rows('close_ticket id')).toBeVisible()
  await expect(app.rows('read_ticket id')).toHaveCount(0)
  expect(box.read(path)).toContain(
    "  # Mine\n  - name: it reads back\n    call:   read_ticket\n    args: {id: '${id}'}\n",
  )

  const elsewhere = new Sandbox()
  box.cleanups.push(() => elsewhere.close())
  expect(await elsewhere.cli(['test', box.path('shop'), '--yes'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('3 passed'),
  })

  box.write('shop/stranger.wirescope.yaml', {
    server: { command: process.execPath, args: [official('memory')] },
    steps: [{ call: 'read_graph' }],
  })
  await expect(app.item('Scenarios', 'stranger')).toBeVisible()
  await app.menu('Project actions', 'Run all scenarios')
  await expect(app.dialog).toContainText('server-memory')
  await app.shot('scenario-agree')
  await app.button('Agree and run').click()
  await expect(page.getByText('2 of 2 scenarios passed.')).toBeVisible()
  rmSync(box.path('shop/stranger.wirescope.yaml'))
  await expect(app.item('Scenarios', 'stranger')).toBeHidden()
})

test('steps are added, edited, moved and deleted in the Steps view, by mouse and by keyboard', async ({ app, box }) => {
  const path = 'shop/tickets.wirescope.yaml'
  box.write('shop/README.md', '')
  box.save(nodeServer('tickets', fixture('ticket-server.mjs')))
  const page = await app.launch()
  const { keyboard } = page
  const titles = page.getByRole('listbox', { name: 'Steps' }).locator('.ellipsis')
  await openProject(app, box.path('shop'))
  await app.button('New scenario').click()
  await app.field('File name').fill('tickets')
  await keyboard.press('Enter')
  await app.item('What the step does', 'open_ticket').click()
  await expect(app.field('title')).toBeFocused()
  await keyboard.type('Fire')
  await app.button('Add').click()
  await runScenario(app, 'PASS 1 step')
  await pick(app, /^\d+$/, 'Save for a later step…')
  await expect(app.field('Variable')).toBeFocused()
  await keyboard.press('Enter')
  await expect(step(app, 'open_ticket')).toContainText('edited')

  await app.button('Add a step').click()
  await app.item('What the step does', 'read_ticket').click()
  await app.shot('step-dialog')
  await app.button('Use ${id} for id').click()
  await app.button('Add and go on').click()
  await expect(app.field('Find a tool')).toBeFocused()
  await app.shot('step-dialog-next')
  await keyboard.type('close\n')
  await expect(app.field('id')).toBeFocused()
  await keyboard.type('${id}')
  await app.shot('step-dialog-variable')
  await keyboard.press('ControlOrMeta+Enter')
  await expect(titles).toHaveText(['open_ticket', 'read_ticket', 'close_ticket'])
  const text = box.read(path)
  expect(text).toContain('  - call: close_ticket\n    args: { id: "${id}" }\n')

  await step(app, 'read_ticket').click()
  await keyboard.press('Alt+ArrowUp')
  await expect(page.getByText('Step 1 uses ${id} before step 2 saves it.')).toBeVisible()
  await app.shot('steps-too-early')
  await step(app, 'read_ticket').dragTo(step(app, 'close_ticket'))
  await expect(titles).toHaveText(['open_ticket', 'close_ticket', 'read_ticket'])
  await step(app, 'read_ticket').click()
  await keyboard.press('Alt+ArrowUp')
  await keyboard.press('Delete')
  await expect(page.getByText('Step 2, read_ticket, was deleted.')).toBeVisible()
  await app.shot('steps-deleted')
  await keyboard.press('ControlOrMeta+Z')
  await expect.poll(() => box.read(path)).toBe(text)

  // An editor puts a step in while the dialog is open, and both changes are kept.
  await expect(step(app, 'read_ticket')).toHaveAttribute('aria-selected', 'true')
  await keyboard.press('Enter')
  await app.field('Step name').fill('it reads back')
  box.write(path, text.replace('steps:\n', 'steps:\n  - call: stock # Mine\n'))
  await expect(page.locator('.steps .ellipsis')).toHaveCount(4)
  await app.button('Save').click()
  await expect(titles).toHaveText(['stock', 'open_ticket', 'it reads back', 'close_ticket'])
  await runScenario(app, 'PASS 4 steps')

  await app.rows('open_ticket title').click()
  await app.rows('close_ticket id').click({ modifiers: ['Shift'] })
  await expect(app.rows('close_ticket id')).toHaveAttribute('aria-selected', 'true')
  await app.menu('Row actions', 'Add the selected calls to a scenario…')
  await app.shot('scenario-add-rows')
  await app.button('Add').click()
  await expect(titles).toHaveCount(7)
  await runScenario(app, 'PASS 7 steps')
})
