import Ajv from 'ajv/dist/2020'
import fc from 'fast-check'
import { expect } from 'vitest'
import { testTools } from '@main/fuzz'
import { edgeInputs } from '@main/fuzz/inputs'
import { randomInputs } from '@main/fuzz/random'
import { shrink } from '@main/fuzz/shrink'
import { toolOf } from '@main/fuzz/tool'
import { connectionTo } from '@main/config/connect'
import { SessionWriter } from '@main/session/writer'
import { parseJson, printJson } from '@shared/json/value'
import { fixture, nodeServer } from '../../support'
import { test } from '../box'

const toolWith = (schema, given = '{}') =>
  toolOf(`{"name":"t","inputSchema":${typeof schema === 'string' ? schema : JSON.stringify(schema)}}`, parseJson(given))

function drawn(tool, count, seed = 1) {
  const random = randomInputs(tool, seed)
  return Array.from({ length: count }, () => random.next().value).filter(Boolean)
}
const textsOf = (inputs, validity) =>
  inputs.filter((input) => !validity || input.validity === validity).map(({ args }) => printJson(args))

const RICH = {
  type: 'object',
  required: ['code', 'shape', 'tree', 'step'],
  additionalProperties: false,
  properties: {
    code: { type: 'string', pattern: '^[A-Z]{2}-\\d{3}$' },
    site: { type: 'string', format: 'uri' },
    shape: {
      oneOf: [
        {
          type: 'object',
          properties: { kind: { const: 'circle' }, r: { type: 'number', exclusiveMinimum: 0, maximum: 1 } },
          required: ['kind', 'r'],
        },
        {
          type: 'object',
          properties: {
            kind: { const: 'box' },
            sides: { type: 'array', items: { type: 'integer' }, minItems: 2, maxItems: 3, uniqueItems: true },
          },
          required: ['kind', 'sides'],
        },
      ],
    },
    tree: { $ref: '#/$defs/tree' },
    step: { allOf: [{ type: 'integer', minimum: 10 }, { multipleOf: 5 }] },
    labels: { type: 'object', additionalProperties: { type: ['string', 'null'], maxLength: 3 } },
  },
  $defs: { tree: { type: 'object', properties: { kids: { type: 'array', items: { $ref: '#/$defs/tree' } } } } },
}

test('another validator agrees on which inputs are valid, and they reach every part of the schema', () => {
  const tool = toolWith(RICH)
  const inputs = [...edgeInputs(tool), ...drawn(tool, 150)]
  const fits = new Ajv({ strict: false, validateFormats: false }).compile(RICH)
  const [valid, invalid] = [textsOf(inputs, 'valid'), textsOf(inputs, 'invalid')]
  expect(valid.filter((text) => !fits(JSON.parse(text)))).toEqual([])
  expect(invalid.filter((text) => fits(JSON.parse(text)))).toEqual([])
  expect(Math.min(valid.length, invalid.length)).toBeGreaterThan(60)
  for (const part of [
    /"kind":"box"/,
    /"r":0\.\d{3}/,
    /"kids":\[\{"kids":\[\{/,
    /"site":"http/,
    /"labels":\{"[^"]*":null/,
  ])
    expect(valid.join()).toMatch(part)
  expect(new Set(valid.map((text) => JSON.parse(text).code)).size).toBeGreaterThan(20)
})

test('a seed gives the same inputs again, and another seed others', () => {
  const texts = (seed) => textsOf(drawn(toolWith(RICH), 8, seed))
  expect(texts(7)).toEqual(texts(7))
  expect(texts(8)).not.toEqual(texts(7))
})

test('integers past 2^53 are made and judged exactly', () => {
  const tool = toolWith(
    '{"properties":{"n":{"type":"integer","minimum":9223372036854775805,"maximum":9223372036854775807}},"required":["n"]}',
  )
  const inputs = [...edgeInputs(tool), ...drawn(tool, 60)]
  const numbers = (validity) =>
    [...new Set(textsOf(inputs, validity).flatMap((text) => /"n":(\d+)\}/.exec(text)?.[1] ?? []))].sort()
  expect(tool.problem).toBeUndefined()
  expect(numbers('valid')).toEqual(['9223372036854775805', '9223372036854775806', '9223372036854775807'])
  expect(numbers('invalid')).toEqual(['9223372036854775804', '9223372036854775808'])
})

test('what breaks only a format, or is often converted, is never held against a tool', () => {
  const tool = toolWith({
    properties: { day: { anyOf: [{ enum: ['today'] }, { type: 'string', format: 'date' }] }, n: { type: 'integer' } },
  })
  expect(textsOf([...edgeInputs(tool)], 'doubtful')).toEqual(
    expect.arrayContaining(['{"day":"wirescope-probe"}', '{"n":"0"}', '{"n":null}']),
  )
})

test('no generated text is a path, or names a host that could exist', () => {
  const properties = {
    free: { type: 'string' },
    site: { type: 'string', format: 'uri' },
    link: { type: 'string', pattern: '^(https?://|/)?[a-z]+$' },
  }
  const tool = toolWith({ properties, required: ['free'] }, '{"site":"https://given.invalid","link":"a"}')
  const texts = [...edgeInputs(tool), ...drawn(tool, 100)]
    .flatMap(({ args }) => [...args.values()])
    .filter((value) => typeof value === 'string')
  expect(new Set(texts.filter((text) => /[/*~]/.test(text)).map((text) => new URL(text).hostname))).toEqual(
    new Set(['a.invalid', 'given.invalid']),
  )
})

test('a schema that refers only to itself, or to another document, is said to be unusable', () => {
  const union = {
    properties: { a: { anyOf: [{ $ref: '#/properties/a' }, { type: 'string' }, { type: 'integer' }] } },
    required: ['a'],
  }
  for (const schema of [{ $ref: '#' }, union]) expect(toolWith(schema).problem).toContain('circle')
  expect(toolWith({ properties: { a: { $ref: 'other.json' } }, required: ['a'] }).problem).toContain('Not validated')
})

test('shrinking finds the exact threshold, the one character and the one item, and leaves a path whole', async () => {
  const shrunk = async (text, fails) =>
    printJson(await shrink(parseJson(text), undefined, async (value) => fails(printJson(value))))
  await fc.assert(
    fc.asyncProperty(fc.bigInt(1n, 2n ** 63n), async (least) => {
      expect(await shrunk(String(2n ** 64n), (text) => BigInt(text) >= least)).toBe(String(least))
    }),
    { seed: 1, numRuns: 20 },
  )
  expect(await shrunk('{"a":1,"b":["k","long % text","z"]}', (text) => text.includes('%'))).toBe('{"b":["%"]}')
  expect(await shrunk('"/tmp/scratch/a"', (text) => text.includes('/'))).toBe('"/tmp/scratch/a"')
})

async function generate(box, tools, { settings, words = [], ...options } = {}) {
  const server = {
    ...nodeServer('faulty', fixture('faulty-server.mjs'), ...words),
    timeoutSeconds: 60,
    startupSeconds: 60,
    ...settings,
  }
  const session = new SessionWriter(box.path('session.jsonl'), server)
  const reconnect = () => connectionTo(server, session)
  const connection = reconnect()
  await connection.open()
  return testTools(connection, { tools, seed: 1, runs: 60, reconnect, ...options })
}

test('a tool that always fails, or soon does, is not tested, and one that refuses only a repeat is', async ({
  box,
}) => {
  const reports = await generate(box, ['broken', 'limited', 'create'], { runs: 20 })
  expect(reports).toMatchObject([
    { outcome: 'not-tested', problem: expect.stringContaining('No database.'), sent: { valid: 0, invalid: 0 } },
    { outcome: 'not-tested', problem: expect.stringContaining('Slow down.') },
    { outcome: 'passed' },
  ])
})
