/** The example servers' tests, written as a user of the package would write them. */
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, test as base, describe, expect } from 'vitest'
import { matchers, serverFixture, testScenarios } from 'wirescope/vitest'

process.env.WIRESCOPE_HOME = mkdtempSync(join(tmpdir(), 'wirescope-test-'))
afterAll(() => rmSync(process.env.WIRESCOPE_HOME, { recursive: true }))

expect.extend(matchers)
const test = base.extend({ server: serverFixture({ command: 'wirescope', args: ['example', 'repo-analyzer'] }) })

describe('scenarios', () => testScenarios(base, 'test/scenarios', undefined, { allowCommands: true }))

test('the analyzer counts a folder, and refuses what is none', async ({ server }) => {
  const call = await server.call('analyze_codebase', { path: 'test/scenarios/project' })
  expect(call).toSucceed()
  expect(call).toMatchOutputSchema()
  expect(await server.call('analyze_codebase', { path: 'nowhere' })).toFailWith('nowhere')
  expect(await server.read('repo-analyzer://nothing')).toFailWith('error')
  expect(server).toHaveNoFindings()
})
