import { expect, test } from 'vitest'
import { withSharedClasses } from '../../scripts/shared-classes.mjs'

test('the build changes only the object literals that begin with a spread and go on', () => {
  const kept = 'const é = "😀{ ...a, b }", { ...rest } = { ...a }, list = [...a, b], last = { b, ...a };'
  expect(withSharedClasses(`${kept} f({ ...{ ...a, b }, c })`, 'a.js')).toBe(
    `${kept} f({ ...null, ...{ ...null, ...a, b }, c })`,
  )
})
