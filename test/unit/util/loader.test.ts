import { expect, test } from 'vitest'
import { loaderOf } from '../../../renderer/ui/loader'

test('a read that is overtaken by a later one does not replace its value', async () => {
  const [answers, stored] = [[], []]
  const load = loaderOf(
    () => new Promise((answer) => answers.push(answer)),
    (value) => stored.push(value),
  )
  const loads = [load(), load(), load()]
  for (const at of [1, 0, 2]) {
    answers[at](at)
    await loads[at]
  }
  expect(stored).toEqual([1, 2])
})
