import fc from 'fast-check'
import { expect, test } from 'vitest'
import { envelopesOf, idKey, kindOf } from '@shared/envelope'
import { compactJson, prettyJson } from '@shared/json/format'
import { member, members, quote, withMembers } from '@shared/json/text'
import { parseJson, printJson } from '@shared/json/value'
import { metaAt, withMeta } from '@shared/meta'
import { jsonText, mutated, objectText, SEEDED } from '../arbitraries'

const isJson = (text) => {
  try {
    JSON.parse(text)
    return true
  } catch {
    return false
  }
}

test('laying JSON out and back changes no token', () => {
  fc.assert(
    fc.property(jsonText, (text) => {
      expect(JSON.parse(prettyJson(text))).toEqual(JSON.parse(text))
      expect(compactJson(prettyJson(text))).toBe(text)
    }),
    SEEDED,
  )
})

test('exact values keep every digit and the order of keys', () => {
  const withPlainEscapes = (text) => text.replace(/"(?:[^"\\]|\\.)*"/gs, (quoted) => JSON.stringify(JSON.parse(quoted)))
  fc.assert(
    fc.property(jsonText, (text) => {
      expect(printJson(parseJson(text))).toBe(withPlainEscapes(text))
    }),
    SEEDED,
  )
})

test('the byte scanner accepts exactly what JSON.parse accepts', () => {
  fc.assert(
    fc.property(mutated(jsonText), (text) => {
      expect(envelopesOf(Buffer.from(text)) !== undefined).toBe(isJson(text))
    }),
    { ...SEEDED, numRuns: 3000 },
  )
})

test('setting a member leaves the others as they were written', () => {
  fc.assert(
    fc.property(objectText, jsonText, (text, value) => {
      const changed = withMembers(text, { added: value })
      expect(member(changed, 'added')).toBe(value)
      expect(members(changed).slice(0, -1)).toEqual(members(text))
      expect(withMembers(changed, { added: undefined })).toBe(text)
    }),
    SEEDED,
  )
})

test('a million levels of nesting are scanned, and refused as values with the limit', () => {
  const deep = `{"id":1,"result":${'['.repeat(1e6)}${']'.repeat(1e6)}}`
  expect(envelopesOf(Buffer.from(deep)).map(kindOf)).toEqual(['answer'])
  expect(() => parseJson(deep)).toThrow('limit of 500 levels')
})

test('ids pair by value and type', () => {
  expect(['1', '1.0', '"1"', '"\\u0031"', '9007199254740993'].map(idKey)).toEqual([
    '1',
    '1',
    '"1"',
    '"1"',
    '9007199254740993',
  ])
})

test('setting keys of _meta changes nothing else, however the object is spelt', () => {
  const spellings = ['{}', '{ }', '{"\\u005fmeta":{"a":1}}', '{"_meta":{"k":0},"b":2}', '{"b":{"_meta":1}}']
  fc.assert(
    fc.property(fc.oneof(objectText, fc.constantFrom(...spellings)), (text) => {
      const [before, after] = [JSON.parse(text), withMeta(text, { k: '1.10', gone: undefined })]
      expect(JSON.parse(after)).toEqual({ ...before, _meta: { ...before._meta, k: 1.1 } })
      expect(members(after).filter(([key]) => key === '_meta')).toHaveLength(1)
      expect(metaAt(after, 'k')).toBe('1.10')
    }),
    SEEDED,
  )
})

test('a text is quoted as JSON.stringify quotes it', () => {
  const names = fc.oneof(fc.string({ unit: 'binary' }), fc.string(), fc.constantFrom('tools/call', 'a\n', 'a"'))
  fc.assert(
    fc.property(names, (name) => quote(name) === JSON.stringify(name)),
    SEEDED,
  )
})
