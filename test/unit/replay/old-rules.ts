/** Two sessions that differ at random, with random rules of the kinds that release ae78b9b had. */
import { seeded } from './seeded'

const PATHS = [
  '$..a',
  '$..b',
  '$..[0]',
  '$..list',
  '$..list[*]',
  '$.result.structuredContent.*',
  "$..[?@.a=='x 1']",
  '$..*',
]
const PATTERNS = [String.raw`\d+(?:\.\d+)?`, 'x|y', String.raw`^\w`, '.*', String.raw`\d\d?:\d\d:\d\d`]
const SCALARS = [1, 2, 2.5, 10, '1', 'x 1', 'y 1', 'x 22', '09:00:00', '17:00:00', '', true, false, null]

export function oldRulesCase(seed, count) {
  const random = seeded(seed)
  const pick = (items) => items[random(items.length)]
  const value = (depth) =>
    depth === 0 || random(3) === 0
      ? pick(SCALARS)
      : { a: value(depth - 1), b: value(depth - 1), list: Array.from({ length: random(4) }, () => value(depth - 1)) }
  const changed = (given) => {
    if (typeof given !== 'object' || given === null || random(12) === 0) return pick(SCALARS)
    if (Array.isArray(given) && random(2)) return pick([given.toReversed(), given.slice(1), [...given, 1]])
    const [key = 0] = [pick(Object.keys(given))]
    return Object.assign(structuredClone(given), { [key]: random(8) ? changed(given[key]) : undefined })
  }
  const rule = (step) => ({
    ...pick([
      { rule: 'ignore' },
      { rule: 'type' },
      { rule: 'unordered' },
      { rule: 'regex', pattern: pick(PATTERNS) },
      { rule: 'tolerance', within: pick([0.5, 1, 10]) },
    ]),
    path: pick(PATHS),
    step,
  })
  const session = (answers) => {
    const frames = answers.flatMap((structuredContent, id) => [
      { t: id, from: 'client', msg: { jsonrpc: '2.0', id, method: 'tools/call', params: { name: `t${id}` } } },
      { t: id, from: 'server', msg: { jsonrpc: '2.0', id, result: { content: [], structuredContent } } },
    ])
    const header = { wirescope: 1, startedAt: '2026-01-01T00:00:00Z', server: { name: 's', transport: 'stdio' } }
    return [header, ...frames].map((line) => `${JSON.stringify(line)}\n`).join('')
  }
  const answers = Array.from({ length: count }, () => ({ a: value(1), b: value(2), list: [value(1), value(1)] }))
  const rules = answers.flatMap((_, at) => Array.from({ length: 1 + random(3) }, () => rule(at + 1)))
  return { before: session(answers), after: session(answers.map((given) => ({ ...changed(given) }))), rules }
}
