import fc from 'fast-check'
import { expect, test } from 'vitest'
import { envelopesOf, idKey, kindOf } from '@shared/envelope'
import { compactJson, prettyJson } from '@shared/json/format'
import { member, members, withMembers } from '@shared/json/text'
import { parseJson, printJson } from '@shared/json/value'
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
    fc.property(jsonText, (text) => void expect(printJson(parseJson(text))).toBe(withPlainEscapes(text))),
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
