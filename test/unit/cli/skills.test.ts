import { expect } from 'vitest'
import { fixture } from '../../support'
import { onNode, test } from '../box'

const skills = (box, ...args) => box.cli(['skills', ...args, ...onNode(fixture('skills-server.mjs'))])

test('listing reads every page and no file', async ({ box }) => {
  const { stdout, stderr } = await skills(box)
  expect(stdout.trim().split('\n')).toHaveLength(6)
  expect(stderr).not.toContain('read skill:')
  expect(stderr).toContain('Its name, other, is not the name of its folder.')
})

test('each planted fault fails, and what has no digest is not passed', async ({ box }) => {
  const { code, stdout, stderr } = await skills(box, 'verify', '--json')
  const verdicts = JSON.parse(stdout).skills.map(
    ({ name, files }) => `${name}: ${files.map(({ verdict }) => verdict).join(' ')}`,
  )
  expect(verdicts).toEqual([
    'good: verified verified',
    'swapped: verified failed',
    'longer: failed unchecked',
    'lying: failed unchecked',
    'moving: unchecked',
    'other: failed unchecked unchecked',
  ])
  expect(stdout).toContain('differs from the listed one in: metadata.')
  expect(stderr).not.toMatch(/read skill:\/\/team\/(?:longer|lying)\/references/)
  expect([code, (await skills(box, 'verify', 'moving')).code]).toEqual([1, 1])
  expect((await skills(box, 'verify', 'skill://team/good/SKILL.md')).code).toBe(0)
})

test('a file is printed only when it has not failed', async ({ box }) => {
  expect(await skills(box, 'read', 'good', 'references/form.md')).toMatchObject({ code: 0, stdout: 'The form.' })
  expect(await skills(box, 'read', 'swapped', 'references/form.md')).toMatchObject({ code: 1, stdout: '' })
})

const verifyWith = (box, fault, ...args) =>
  box.cli(['skills', 'verify', ...args, ...onNode(fixture('skills-server.mjs'), fault)])

test.for([[[]], [['good']]])('verify %j does not pass on a list that broke off', async (named, { box }) => {
  const { code, stdout } = await verifyWith(box, 'torn', ...named, '--json')
  expect([code, JSON.parse(stdout).verdict]).toMatchObject([
    1,
    { status: 'inconclusive', reason: expect.stringContaining('Not found') },
  ])
})

test('another skill does not pass for the one that was asked for', async ({ box }) => {
  expect(await verifyWith(box, 'mixed-up', 'skill://team/swapped/SKILL.md')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('The server gave it in place of skill://team/swapped/SKILL.md.'),
  })
})

test('a file that comes in two versions is not verified by the first', async ({ box }) => {
  expect(await verifyWith(box, 'twice', 'good')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('The answer has 2 contents'),
  })
})

test('of a skill with more files than a host takes, every file is accounted for', async ({ box }) => {
  const { code, stdout } = await verifyWith(box, 'crowded', 'good')
  expect([code, stdout.match(/^unchecked/gm).length]).toEqual([1, 513])
  expect(stdout).toContain('(90 more files)')
})
