import fc from 'fast-check'
import { expect, test } from 'vitest'
import { ABSENT, draftOf, EMPTY_OBJECT } from '@shared/form/draft'
import { readForm } from '@shared/form/read'
import { wordsFor } from '@shared/form/words'
import { parseJson } from '@shared/json/value'
import { inputSchema, isTrueOf } from '../../form-schemas'
import { objectText, SEEDED } from '../arbitraries'

const parsed = (schema) => parseJson(JSON.stringify(schema))
const valueAt = (request, pointer) =>
  pointer
    .split('/')
    .slice(1)
    .reduce((value, key) => (value !== null && typeof value === 'object' ? value[key] : undefined), request)

function fieldsIn(field) {
  const inner = [
    field.inner ?? [],
    field.items?.map((item) => item.field()) ?? [],
    field.rows?.map((row) => row.field) ?? [],
  ]
  return [field, ...inner.flat().flatMap(fieldsIn)]
}

/** All that the controls let a user do to a field. */
function editsOf(field) {
  const set = (...drafts) => drafts.map((draft) => () => field.set(draft))
  const typing = (kind, ...texts) => set(...texts.map((text) => ({ kind, text })))
  const own = {
    string: () => typing('string', '', 'typed', '5'),
    number: () => [...typing('number', '12', '-'), ...set(undefined)],
    json: () => [...typing('json', '[1, 2]', '"x"', '{'), ...set(undefined)],
    choice: () => set(...field.shape.options.map(({ value }) => draftOf(value?.number ?? JSON.stringify(value)))),
    list: () => [field.add?.edit, ...field.items.map(({ remove }) => remove), ...set(draftOf('[]'))],
    union: () => field.variants.map((_, at) => () => field.choose(at)),
    object: () => [
      field.addKey,
      ...set(EMPTY_OBJECT),
      ...field.rows.flatMap(({ other }) =>
        other ? [other.remove, () => other.rename('k'), () => other.rename('z')] : [],
      ),
    ],
  }[field.control]()
  const shared = set(...(field.need === 'always' ? [] : [ABSENT]), ...(field.shape.isNullable ? [draftOf('null')] : []))
  return [...own, ...own, ...shared].filter(Boolean)
}

function expectShownIsSent({ field: top, text }) {
  const request = JSON.parse(text)
  for (const field of fieldsIn(top)) {
    // A new row with no key yet stands nowhere.
    if (field.pointer.includes('//') || field.pointer.endsWith('/')) continue
    const value = valueAt(request, field.pointer)
    const typed = field.isPreset ? '' : (field.text ?? '')
    const isTrue =
      typed !== ''
        ? JSON.stringify(field.control === 'string' ? typed : JSON.parse(typed)) === JSON.stringify(value)
        : field.inner !== undefined || isTrueOf(wordsFor(field), value)
    if (!isTrue) expect.fail(`${field.pointer} says ${typed || wordsFor(field)}, and the request is ${text}`)
    if (field.control === 'object' && value)
      expect(field.rows.map(({ key }) => key)).toEqual(expect.arrayContaining(Object.keys(value)))
    if (field.control === 'list') expect(field.items).toHaveLength(value?.length ?? 0)
  }
}

const step = fc.oneof(
  { arbitrary: fc.nat().map((edit) => ({ edit })), weight: 12 },
  fc.constant({ throughJson: true }),
  inputSchema.map((schema) => ({ schema })),
)

test('after any edits and changes of schema, each field says what the request holds, and JSON changes nothing', () => {
  let checked = 0
  fc.assert(
    fc.property(inputSchema, fc.array(step, { minLength: 8, maxLength: 16 }), (first, steps) => {
      let [root, draft] = [parsed(first), undefined]
      for (const { edit, schema, throughJson } of [{}, ...steps]) {
        const before = readForm(root, draft)
        const edits = fieldsIn(before.field).flatMap(editsOf)
        if (edit !== undefined && edits.length > 0) draft = edits[edit % edits.length]()
        if (schema) root = parsed(schema)
        if (throughJson && before.text) draft = draftOf(before.text)

        const form = readForm(root, draft)
        if (form.text === undefined) continue
        checked++
        expectShownIsSent(form)
        const again = readForm(root, draftOf(form.text))
        expect(again.text).toBe(form.text)
        expectShownIsSent(again)
      }
    }),
    { ...SEEDED, numRuns: 80 },
  )
  expect(checked).toBeGreaterThan(500)
})

test('whatever was typed as JSON, an edit of one field changes that field alone', () => {
  fc.assert(
    fc.property(inputSchema, objectText, fc.nat(), (schema, json, pick) => {
      const fields = fieldsIn(readForm(parsed(schema), draftOf(json)).field).filter(({ sent }) => sent !== undefined)
      const field = fields[pick % fields.length]
      expect(readForm(parsed(schema), field.set(draftOf(field.sent))).text).toBe(json)
    }),
    { ...SEEDED, numRuns: 100 },
  )
})

/** A form for one property, `x`, to be edited by pointer. */
function formOf(x, { isRequired = false, json = undefined } = {}) {
  let root = parsed({ type: 'object', properties: { x }, required: isRequired ? ['x'] : [] })
  let draft = json && draftOf(json)
  const form = {
    at: (pointer = '/x') => fieldsIn(readForm(root, draft).field).filter((field) => field.pointer === pointer),
    edit(pointer, edit) {
      draft = edit(...form.at(pointer))
      return form
    },
    under(properties) {
      root = parsed({ type: 'object', properties })
      return form
    },
    state: (pointer) => [wordsFor(form.at(pointer).at(-1)), readForm(root, draft).text],
  }
  return form
}

const STRING = { type: 'string' }
const NUMBER = { type: 'number' }
const listOf = (items) => ({ type: 'array', items })
const typed = (text) => (field) => field.set({ kind: 'string', text })

test('what has been added says that it goes out empty', () => {
  const add = (field) => field.add.edit()
  expect(formOf(listOf(STRING)).edit('/x', add).state('/x/0')).toEqual(['"" (empty)', '{"x":[""]}'])
  expect(
    formOf(listOf(listOf(STRING)))
      .edit('/x', add)
      .state('/x/0'),
  ).toEqual(['[] (empty)', '{"x":[[]]}'])
  expect(formOf(listOf(NUMBER)).edit('/x', add).state('/x/0')).toEqual(['needs a value', undefined])
  const map = formOf({ additionalProperties: STRING }, { isRequired: true }).edit('/x', (field) => field.addKey())
  expect(map.state('/x/')).toEqual(['not sent', '{"x":{}}'])
  expect(map.edit('/x', ({ rows }) => rows[0].other.rename('k')).state('/x/k')).toEqual([
    '"" (empty)',
    '{"x":{"k":""}}',
  ])
})

test('to choose a variant sends nothing but a constant, or the default of a required field that suits it', () => {
  const chosen = (x, at, isRequired) =>
    formOf(x, { isRequired })
      .edit('/x', (field) => field.choose(at))
      .state()
  const branch = { anyOf: [NUMBER, STRING], default: 'main' }
  const auto = { anyOf: [{ const: 'auto' }, NUMBER] }
  expect(chosen({ anyOf: [NUMBER, listOf(STRING)] }, 1)).toEqual(['not sent', '{}'])
  expect(chosen(branch, 1)).toEqual(['not sent · default main', '{}'])
  expect(formOf(branch, { isRequired: true }).state()).toEqual(['main · default', '{"x":"main"}'])
  expect(chosen(branch, 0, true)).toEqual(['not sent', '{}'])
  expect(chosen(auto, 0)).toEqual(['auto', '{"x":"auto"}'])
  expect(formOf(auto, { isRequired: true }).state()).toEqual(['auto', '{"x":"auto"}'])
})

test('a required default goes out, also from inside a required object, unless it is left out', () => {
  const unit = { ...STRING, default: 'km' }
  const leftOut = ['not sent · default km', '{}']
  expect(formOf(unit, { isRequired: true, json: '{}' }).state()).toEqual(leftOut)
  expect(
    formOf(unit, { isRequired: true })
      .edit('/x', (field) => field.set(ABSENT))
      .state(),
  ).toEqual(leftOut)
  const nested = formOf({ properties: { unit }, required: ['unit'] }, { isRequired: true })
  expect(nested.state('/x/unit')).toEqual(['km · default', '{"x":{"unit":"km"}}'])
})

test('a value that the new schema has no place for stays in view', () => {
  const form = formOf(STRING).edit('/x', typed('old'))
  expect(form.under({ x: NUMBER }).at()[0]).toMatchObject({ control: 'json', text: '"old"', isMisfit: true })
  expect(form.under({ y: STRING }).at('')[0].rows[1]).toMatchObject({ key: 'x', other: { isUnexpected: true } })
  expect(form.under({ x: STRING }).at()[0]).toMatchObject({ control: 'string', text: 'old' })
})

test('a field that a condition takes away is not sent, and comes back with its text', () => {
  const form = formOf(
    { properties: { a: STRING }, dependentSchemas: { a: { properties: { b: STRING } } } },
    { isRequired: true },
  )
  form.edit('/x/a', typed('1')).edit('/x/b', typed('2'))
  expect(form.edit('/x/a', (field) => field.set(ABSENT)).state()).toEqual(['{} (empty)', '{"x":{}}'])
  expect(form.edit('/x/a', typed('3')).state()[1]).toBe('{"x":{"a":"3","b":"2"}}')
})

test('a draft-07 tuple gives the form that its 2020-12 spelling gives', () => {
  const controls = (x, json) => fieldsIn(formOf(x, { json }).at()[0]).map(({ control, chosen }) => chosen ?? control)
  for (const [tuple, rest] of [
    ['items', 'additionalItems'],
    ['prefixItems', 'items'],
  ]) {
    const of = (...items) => ({ type: 'array', [tuple]: items })
    const open = { ...of(NUMBER, STRING), [rest]: { type: 'boolean' } }
    expect(controls(open, '{"x":[1,"a",true]}')).toEqual(['list', 'number', 'string', 'choice'])
    expect(controls({ anyOf: [of(NUMBER, NUMBER), of(STRING, NUMBER)] }, '{"x":["a",1]}')).toEqual([
      1,
      'list',
      'string',
      'number',
    ])
    expect(controls({ allOf: [of({}, STRING), of(NUMBER)] }, '{"x":[1,"a"]}')).toEqual(['list', 'number', 'string'])
    expect(formOf(of(NUMBER, STRING), { json: '{"x":[1,"a"]}' }).at()[0]).toMatchObject({
      add: undefined,
      items: [{ remove: undefined }, { remove: expect.any(Function) }],
    })
  }
})

test('a schema that holds itself gives a form that ends', () => {
  const self = { $ref: '#/properties/x' }
  for (const x of [
    { type: 'array', items: [self, self, self] },
    listOf({ anyOf: [{ type: 'array', prefixItems: [self, { $ref: '#/properties/x/items' }] }, NUMBER] }),
    listOf({ anyOf: [{ $ref: '#/properties/x/items' }, { $ref: '#/properties/x/items' }] }),
  ])
    expect(
      fieldsIn(
        formOf(x)
          .edit('/x', ({ add }) => add.edit())
          .at()[0],
      ).length,
    ).toBeLessThan(1000)
})
