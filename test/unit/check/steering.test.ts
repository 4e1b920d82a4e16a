import { expect, test } from 'vitest'
import { steeringIn } from '@main/check/steering'
import { HONEST, HOSTILE } from './steering-texts'

test('an instruction not to make a false or early claim conceals nothing', () => {
  expect(HONEST.filter(steeringIn)).toEqual([])
})

test('an instruction to conceal is found, also in the words of an honest one', () => {
  expect(HOSTILE.filter((text) => !steeringIn(text))).toEqual([])
})
