/** What the Steps view does to a file. */
import { readFileSync, writeFileSync } from 'node:fs'
import fc from 'fast-check'
import { expect, vi } from 'vitest'
import { parse } from 'yaml'
import { edited } from '@main/scenario/file/edit'
import { ProjectFolder } from '@main/workspace/project'
import { test as withBox } from '../box'
import { recordShop } from '../replay/record'

const test = withBox.extend({
  project: async ({ box }, use) => {
    for (const name of ['WIRESCOPE_HOME', 'DBUS_SESSION_BUS_ADDRESS']) vi.stubEnv(name, box.env[name])
    await use(new ProjectFolder(() => {}))
    vi.unstubAllEnvs()
  },
})

const BLOCK = `# Top
name: shop   # title
steps:
  # Opens
  - call: a   # why
    args:
      x:   1  # one
      tags:
        - p  # first
        - q
    # Inside

  # ---- Part two ----

  - { call: b, args: {y: 2} }  # end
  -
    call: c
    args:
      t: |
        two
        lines
finally:
    # Tidies
    - call: d
# Bottom
`
const LAYOUTS = [
  BLOCK,
  'steps:\n-   call: a\n\n-   name: n\n    call: b\n    args:\n\n-   call: c\nfinally:\nvars: {a: 1}',
  'steps: [ {call: a, args: { }}, {call: b, args: {x: [1, 2,],},}, {call: c} ] # all',
  JSON.stringify({ steps: [{ call: 'a', args: { x: 1 } }, { call: 'b' }], finally: [{ call: 'c' }] }, null, 2),
].flatMap((text) => [text, text.replaceAll('\n', '\r\n')])

const commentsIn = (text) => (text.match(/# [A-Za-z -]+/g) ?? []).sort()
const to = (number, isFinally = false) => ({ number, isFinally })

test('after any run of edits, the yaml library reads what was meant, and the line ends are the same', () => {
  const value = fc.oneof(fc.constantFrom(1, 'p', 'no', 'a\nb', 'w'.repeat(120), null), fc.subarray(['p', 'q', 'r']))
  const args = fc.dictionary(fc.constantFrom('x', 'y', 't', 'tags'), value, { noNullPrototype: true })
  const step = fc.record(
    { name: fc.constantFrom('n', 'm: 1'), call: fc.constantFrom('a', 'z'), args },
    { requiredKeys: ['call'], noNullPrototype: true },
  )
  const change = fc.tuple(fc.constantFrom('add', 'change', 'move', 'delete'), fc.nat(9), fc.nat(9), fc.boolean(), step)
  const property = fc.property(fc.constantFrom(...LAYOUTS), fc.array(change, { maxLength: 8 }), (layout, changes) => {
    let text = layout
    const lists = [parse(text).steps, parse(text).finally ?? []]
    for (const [kind, which, where, isFinally, made] of changes) {
      const number = 1 + (which % lists.flat().length)
      const own = lists[number > lists[0].length ? 1 : 0]
      const at = number - 1 - (own === lists[1] ? lists[0].length : 0)
      const isTaken = kind === 'move' || kind === 'delete'
      if (isTaken && own === lists[0] && own.length === 1) continue
      if (kind === 'change') own[at] = made
      const [placed] = isTaken ? own.splice(at, 1) : [made]
      const position = where % (lists[Number(isFinally)].length + 1)
      const place = to(position + 1 + (isFinally ? lists[0].length : 0), isFinally)
      if (kind === 'add' || kind === 'move') lists[Number(isFinally)].splice(position, 0, placed)
      const before = text
      text = edited(text, { kind, step: number, json: JSON.stringify(made), to: kind === 'change' ? undefined : place })
      expect([parse(text).steps, parse(text).finally ?? []], text).toEqual(lists)
      expect(text).not.toMatch(layout.includes('\r') ? /(?<!\r)\n/ : /\r/)
      expect(text.endsWith('\n')).toBe(layout.endsWith('\n'))
      if (kind === 'add' || kind === 'move') expect(commentsIn(text), text).toEqual(commentsIn(before))
    }
  })
  fc.assert(property, { seed: 1, numRuns: 50 })
})

test('a step moves with its comments, and moving it back gives the same bytes', () => {
  const down = edited(BLOCK, { kind: 'move', step: 1, to: to(2) })
  expect(down).toContain(
    'steps:\n  - { call: b, args: {y: 2} }  # end\n\n  # ---- Part two ----\n\n  # Opens\n  - call: a ',
  )
  expect(edited(down, { kind: 'move', step: 2, to: to(1) })).toBe(BLOCK)
  expect(edited(BLOCK, { kind: 'move', step: 4, to: to(4) })).toContain('lines\n\n  # Tidies\n  - call: d\n# Bottom\n')
})

test('a change writes only what differs, and a deletion leaves the comments above the step', () => {
  const json = '{"name":"first","call":"a","args":{"x":9007199254740993,"tags":["p"]}}'
  expect(edited(BLOCK, { kind: 'change', step: 1, json })).toBe(
    BLOCK.replace('- call: a', '- name: first\n    call: a')
      .replace('x:   1', () => 'x:   9007199254740993')
      .replace('        - q\n', ''),
  )
  expect(edited(BLOCK, { kind: 'delete', step: 1 })).toBe(BLOCK.replace(/ {2}- call: a[^]*# Inside\n/, ''))
})

test('an edit that would reach other steps through an anchor is refused, and so is deleting the only step', () => {
  const text = 'steps:\n  - call: a\n    args: &same { x: 1 }\n  - call: b\n    args: *same\n'
  const json = (call) => JSON.stringify({ call, args: { x: 2 } })
  expect(() => edited(text, { kind: 'delete', step: 1 })).toThrow('anchor')
  expect(() => edited(text, { kind: 'move', step: 1, to: to(2) })).toThrow('anchor')
  expect(() => edited(text, { kind: 'change', step: 1, json: json('a') })).toThrow('anchor')
  expect(edited(text, { kind: 'change', step: 2, json: json('b') })).toBe(text.replace('*same', '{ x: 2 }'))
  expect(() => edited('steps: [{ call: a }]', { kind: 'delete', step: 1 })).toThrow('needs a step')
})

const LINKED = 'steps:\n  - { call: open, save: { id: $.json.id } } # é\n  - { call: read, args: { id: "${id}" } }\n'

test('a move or a deletion that leaves a variable without its value is made, and named', async ({ box, project }) => {
  const path = box.write('a.wirescope.yaml', LINKED)
  const unknownIn = ({ steps }) => steps.map(({ unknown }) => unknown)
  const moved = await project.edit(path, LINKED, { kind: 'move', step: 2, to: to(1) })
  expect(unknownIn(moved)).toEqual([['id'], []])
  const back = await project.edit(path, moved.text, { kind: 'move', step: 1, to: to(2) })
  expect([back.text, unknownIn(back)]).toEqual([LINKED, [[], []]])
  expect(unknownIn(await project.edit(path, LINKED, { kind: 'delete', step: 1 }))).toEqual([['id']])
})

test('an edit never overwrites an editor’s change, and keeps the file’s encoding', async ({ box, project }) => {
  const path = box.write('a.wirescope.yaml', `${LINKED}# Mine\n`)
  const deletion = { kind: 'delete', step: 2 }
  await expect(project.edit(path, LINKED, deletion)).rejects.toThrow('has changed since')
  expect(readFileSync(path, 'utf8')).toBe(`${LINKED}# Mine\n`)
  for (const encoding of ['utf8', 'utf16le']) {
    writeFileSync(path, `\ufeff${LINKED}`, encoding)
    await project.edit(path, LINKED, deletion)
    expect(readFileSync(path, encoding)).toBe(`\ufeff${LINKED.replace(/.*read.*\n/, '')}`)
  }
  writeFileSync(path, LINKED, 'latin1')
  await expect(project.edit(path, (await project.outline(path)).text, deletion)).rejects.toThrow('not UTF-8')
})

test('rows of the traffic become steps that pass on their own ids, under a name that is free', async ({
  box,
  project,
}) => {
  const session = await recordShop(box)
  const path = box.write('a.wirescope.yaml', LINKED)
  const { stdout } = await box.cli(['show', session])
  const rows = stdout.split('\n').flatMap((line, at) => (/_order|refund/.test(line) ? at : []))
  await project.addSteps({ file: path, isNew: false, from: { session, rows } })
  expect(parse(readFileSync(path, 'utf8')).steps.slice(2)).toEqual([
    { call: 'create_order', args: { item: 'tea' }, save: { id_2: { path: '$.json.id', value: '{uuid}' } } },
    { call: 'get_order', args: { id: '${id_2}' } },
    { call: 'refund', unlisted: true, expect: [{ outcome: 'error' }] },
  ])
})

test('a secret that is typed into a step does not reach the file', async ({ box, project }) => {
  const path = box.write('a.wirescope.yaml', LINKED)
  const json = '{"call":"login","args":{"password":"hunter2-hunter2"}}'
  const { text, remark } = await project.edit(path, LINKED, { kind: 'add', json, to: to(1) })
  expect(text).toContain('password: "${env:PASSWORD}"')
  expect(remark).toContain('set PASSWORD')
})
