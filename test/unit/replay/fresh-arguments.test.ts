import { expect } from 'vitest'
import { changeNotes } from '@main/session/notes'
import { test } from '../box'
import { stage, useDataFolder } from './stage'

useDataFolder()

test('a fresh argument takes the recorded one’s place in answers and later calls, and its seed repeats it', async ({
  box,
}) => {
  const tools = { create_user: ({ login }) => `Made ${login} now`, delete_user: ({ login }) => ({ gone: login }) }
  const desk = await stage(box, tools, async (call) => {
    await call('create_user', { login: 'ada-lovelace', age: 30 })
    await call('delete_user', { login: 'ada-lovelace' })
  })
  const setting = { arguments: '{"login":"qa-${random}","age":"${random:18..19}","note":"$${uuid}"}' }
  await changeNotes(desk.path, { step: 1, setting })
  expect(await desk.changes()).toEqual([])
  expect(desk.calls.join()).toMatch(
    /^create_user\(\{"login":"(qa-\w{10})","age":1[89],"note":"\$\{uuid\}"\}\),delete_user\(\{"login":"\1"\}\)$/,
  )

  tools.delete_user = () => ({ gone: 'ada-lovelace' })
  const { steps } = await desk.replay()
  const { calls } = desk
  await desk.replay({ seed: Number(/--seed (\d+)/.exec(steps[1].reason)[1]) })
  expect(desk.calls).toEqual(calls)
})
