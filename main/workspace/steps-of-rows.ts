/** The calls in some rows of the traffic, as steps. An id that one call gave and a later one sent becomes a saved value. */
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { asArray, asObject, type JsonObject, parseJson, printJson } from '@shared/json/value'
import { exportSession } from '../export/export'
import { stepsOfSession } from '../replay/to-scenario'
import { outlineOf } from '../scenario/outline'

/** Nothing has been learned about what varies in these answers, so a step expects only its outcome. */
function expectingOutcome(step: JsonObject): JsonObject {
  const outcomes = asArray(step.get('expect')).filter((entry) => asObject(entry).has('outcome'))
  const bare = new Map([...step].filter(([key]) => key !== 'expect'))
  return outcomes.length > 0 ? bare.set('expect', outcomes) : bare
}

/** A name that is saved a second time would change what the steps of `finally` clean up. */
function withFreeNames(steps: JsonObject[], taken: Set<string>): JsonObject[] {
  const saved = steps.flatMap((step) => [...asObject(step.get('save')).keys()])
  const renamed = new Map<string, string>()
  for (const name of saved.filter((one) => taken.has(one))) {
    let count = 2
    while (taken.has(`${name}_${count}`) || saved.includes(`${name}_${count}`)) count++
    renamed.set(name, `${name}_${count}`)
  }
  const rename = (whole: string, name = ''): string => (renamed.has(name) ? `\${${renamed.get(name)}` : whole)
  return steps.map((step) => {
    const next = asObject(parseJson(printJson(step).replace(/\$\$\{|\$\{(\w+)(?=[:}])/g, rename)))
    const saves = Array.from(asObject(next.get('save')), ([name, from]) => [renamed.get(name) ?? name, from] as const)
    return saves.length > 0 ? next.set('save', new Map(saves)) : next
  })
}

/** `scenario` is the file that the steps are to be added to. */
export async function stepsOfRows(
  session: string,
  rows: number[],
  scenario: string | undefined,
): Promise<JsonObject[]> {
  const folder = await mkdtemp(join(tmpdir(), 'wirescope-'))
  try {
    const target = join(folder, 'rows.jsonl')
    await exportSession({ path: session, target, format: 'session', rows: { indexes: rows } })
    const { steps } = await stepsOfSession(target)
    const outline = scenario === undefined ? undefined : await outlineOf(scenario)
    const saved = outline?.steps.flatMap(({ saves }) => saves.map(({ name }) => name))
    return withFreeNames(steps.map(expectingOutcome), new Set([...(outline?.vars ?? []), ...(saved ?? [])]))
  } finally {
    await rm(folder, { recursive: true, force: true })
  }
}
