import { readFileSync } from 'node:fs'
import Ajv from 'ajv'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { withExpectation, withSaved, withSteps } from '@main/scenario/file/edit'
import { Source } from '@main/scenario/file/source'
import { scenarioText } from '@main/run/scenario-text'
import { filesUnder } from '@main/scenario/find-files'
import { parseJson, printJson } from '@shared/json/value'

const json = (value) => parseJson(JSON.stringify(value))

const LAYOUTS = [
  '# Top\nsteps:\n  - call: a   # why\n    args: {x:   1}\n\n  # Next\n  - { call: b }  # end\nfinally:\n  - call: c\n    expect:\n    save: {}\n# Bottom\n',
  'steps:\n-   call: a\n    expect:\n    -   path: $.text\n        equals: |\n          two\n          lines\n\n-   call: b\n    save:\n        old: $.text # kept\n-   call: c\n    args:\n      t: |+\n        kept\n\n',
  'steps: [ {call: a, expect: [ ]}, {call: b, expect: [{within: 5},], save: {old: $.text}}, {call: c} ]',
].flatMap((text) => [text, text.replaceAll('\n', '\r\n')])

/** Whether the one text is the other with one piece put in. */
function isInsertion(before, after) {
  let same = 0
  while (same < before.length && before[same] === after[same]) same++
  return after.endsWith(before.slice(same))
}

test('an edit only puts text in, and the yaml library reads what was meant', () => {
  const expectation = fc.record({
    path: fc.constant('$.json'),
    equals: fc.jsonValue({ maxDepth: 2, stringUnit: 'binary' }),
  })
  const edits = fc.array(fc.tuple(fc.constantFrom('step', 'expect', 'save'), fc.nat(2), expectation), {
    minLength: 1,
    maxLength: 6,
  })
  const property = fc.property(fc.constantFrom(...LAYOUTS), edits, (layout, list) => {
    let text = layout
    const meant = parse(text)
    for (const [at, [kind, index, made]] of list.entries()) {
      const entry = JSON.parse(JSON.stringify(made))
      const step = [...meant.steps, ...(meant.finally ?? [])][index]
      const before = text
      if (kind === 'step')
        text = withSteps(text, [json(meant.steps[meant.steps.push({ call: 'new', args: entry }) - 1])])
      if (kind === 'expect')
        text = withExpectation(text, index + 1, json((step.expect = [...(step.expect ?? []), entry]).at(-1)))
      if (kind === 'save') text = withSaved(text, index + 1, `v${at}`, ((step.save ??= {})[`v${at}`] = '$.json[0]'))
      expect(isInsertion(before, text), text).toBe(true)
      expect(JSON.stringify(parse(text)), text).toBe(JSON.stringify(meant))
      if (layout.includes('\r')) expect(text).not.toMatch(/(?<!\r)\n/)
    }
  })
  fc.assert(property, { seed: 1, numRuns: 60 })
})

test('numbers and words that YAML would take for something else are written as they are', () => {
  const args =
    '{"big":9007199254740993,"price":1.10,"zip":"007","word":"no","<<":{"a":"x: y #z"},"null":"null","date":"2026-01-01"}'
  const text = scenarioText(new Map(), [parseJson(`{"call":"a","args":${args}}`)])
  expect(printJson(new Source('a', text).root.get('steps')[0].get('args'))).toBe(args)
})

test('the published schema accepts the scenarios of the repository and the manual, and not a misspelt one', () => {
  const fits = new Ajv({ strict: false }).compile(JSON.parse(readFileSync('assets/scenario.schema.json', 'utf8')))
  const pages = ['docs/guides/write-scenarios.md', 'docs/reference/scenario-files.md']
  const manual = Array.from(
    pages
      .map((page) => readFileSync(page, 'utf8'))
      .join('\n')
      .matchAll(/```yaml\n((?:wirescope|steps):.*?)```/gs),
    ([, text]) => text,
  )
  const texts = [...filesUnder('test/scenarios').map((path) => readFileSync(path, 'utf8')), ...manual]
  expect(texts.length).toBeGreaterThan(3)
  for (const text of texts) expect([fits(parse(text)), fits.errors]).toEqual([true, null])
  expect(fits(parse(texts[0].replace('expect:', 'expcet:')))).toBe(false)
})
