/** Does a tool refuse missing, mistyped and out-of-range arguments, and live? */
import { shapeOf } from '@shared/form/shape'
import { countOf } from '@shared/format'
import { asArray, asObject, isJsonNumber, type Json, type JsonObject, printJson } from '@shared/json/value'
import { call, found, isAccepted, type Plan, type Probing, type Target } from './probe'

const MOST_OF_A_KIND = 4
const LONGEST_MADE = 10_000

type Attempt = [what: string, args: JsonObject]

function outOfRange(keywords: JsonObject, kind: string): Json | undefined {
  const bound = (key: string): number | undefined => {
    const value = keywords.get(key)
    return isJsonNumber(value) && Math.abs(Number(value.number)) < 2 ** 52 ? Number(value.number) : undefined
  }
  // Below the least comes first: more than the most may be real work.
  const [least, most] = [bound('minimum') ?? bound('exclusiveMinimum'), bound('maximum') ?? bound('exclusiveMaximum')]
  if (kind === 'number' && (least ?? most) !== undefined)
    return { number: String(least === undefined ? most! + 1 : least - 1) }
  if (kind === 'choice' && typeof asArray(keywords.get('enum'))[0] === 'string') return 'wirescope-probe'
  if (kind !== 'string') return undefined
  return bound('minLength')
    ? ''
    : (bound('maxLength') ?? Infinity) < LONGEST_MADE
      ? 'x'.repeat(bound('maxLength')! + 1)
      : undefined
}

function attemptsOn({ schema, valid }: Target): Attempt[] {
  const withValue = (key: string, value: Json): JsonObject => new Map([...valid, [key, value]])
  const fields = Array.from(asObject(schema.get('properties')), ([key, field]) => ({ key, ...shapeOf(field, schema) }))
  const missing = asArray(schema.get('required')).map((key): Attempt => [
    `no "${String(key)}"`,
    new Map([...valid].filter(([other]) => other !== key)),
  ])
  // Values that no lenient server could convert.
  const mistyped = fields
    .filter(({ kind }) => kind !== 'json' && kind !== 'union')
    .map(({ key, kind }): Attempt => [
      `"${key}" of the wrong type`,
      withValue(key, kind === 'object' ? [true] : new Map([['wirescope', 'probe']])),
    ])
  const beyond = fields.flatMap(({ key, kind, keywords }): Attempt[] => {
    const value = outOfRange(keywords, kind)
    return value === undefined ? [] : [[`"${key}" out of range`, withValue(key, value)]]
  })
  return [missing, mistyped, beyond].flatMap((kind) => kind.slice(0, MOST_OF_A_KIND))
}

export function planArguments(probing: Probing, target: Target): Plan {
  const { name } = target
  const attempts = attemptsOn(target)
  const run: Plan['run'] = async () => {
    let verdict: Awaited<ReturnType<Plan['run']>> | undefined
    for (const [what, args] of attempts) {
      const outcome = await call(probing, name, args)
      if (probing.connection.loss)
        return found(
          probing,
          'crashes-on-arguments',
          name,
          outcome,
          `The server went down when ${name} was called with ${what}.`,
        )
      if (outcome.status === 'failed') return verdict ?? { outcome: 'inconclusive', message: outcome.message }
      if (isAccepted(outcome))
        verdict = found(
          probing,
          'accepts-invalid-arguments',
          `${name} ${what}`,
          outcome,
          `${name} accepted a call with ${what}.`,
        )
    }
    if (attempts.length === 0) return { outcome: 'inconclusive', message: 'Its schema rules nothing out.' }
    return verdict ?? { outcome: 'passed', message: `It refused ${countOf(attempts.length, 'bad call')}.` }
  }
  return {
    probe: 'arguments',
    tool: name,
    lines: attempts.map(([what, args]) => `Call ${name} with ${what}: ${printJson(args).slice(0, 200)}`),
    run,
  }
}
