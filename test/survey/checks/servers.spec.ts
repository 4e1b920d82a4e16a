/** Every warning and error that the checks give on third-party servers has been read, and has its label. */
import { readFileSync } from 'node:fs'
import { expect, test } from '../../e2e/app'
import { SERVERS, visit } from './visit'

const { findings: LABELS } = JSON.parse(readFileSync(new URL('labels.json', import.meta.url), 'utf8'))

test('the checks’ findings on third-party servers are those that were read', async ({ box }) => {
  test.setTimeout(1_200_000)
  const found = {}
  let toolCount = 0
  for (const server of SERVERS) {
    const { tools, outcomes, session } = await visit(box, server)
    expect.soft(tools.length, server.name).toBeGreaterThan(0)
    expect
      .soft(
        outcomes.filter((outcome) => outcome !== 'ok'),
        server.name,
      )
      .toEqual([])
    toolCount += tools.length
    for (const { severity, rule, subject, message } of JSON.parse((await box.cli(['check', '--json', session])).stdout)
      .findings) {
      console.log(`    ${server.name}: ${severity} ${rule}: ${message}`)
      if (severity !== 'note') found[[server.name, rule, subject].filter(Boolean).join(' ')] = message
    }
  }
  const keys = Object.keys(found)
  const trueOnes = keys.filter((key) => LABELS[key]?.isTrue)
  console.log(
    `    ${SERVERS.length} servers, ${toolCount} tools: ${trueOnes.length} of ${keys.length} warnings and errors are true.`,
  )
  expect(SERVERS.length).toBeGreaterThanOrEqual(15)
  expect(keys.sort()).toEqual(Object.keys(LABELS).sort())
})
