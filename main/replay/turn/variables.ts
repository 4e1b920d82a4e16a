/** The variables of a scenario that is being written from a session, and how a value is written with them. */
import type { Address } from '@shared/diff/path'
import type { Span } from '@shared/diff/template'
import type { Place } from '@shared/replay'
import type { SavedThing } from './same-thing'
import { REDACTED } from '@shared/secrets'
import { variableFor } from '../../redact/for-file'
import { variableOfMark } from '../../redact/marks'
import { append } from '../../util/append'
import type { Occurrence } from '../evidence'
import { isUnique } from '../words'
import type { Secret } from './secrets'

/** These have a meaning of their own in a scenario. */
const RESERVED = ['uuid', 'now', 'random', 'item', 'env', 'secret']
/** What stands around a secret in its format, such as "Bearer ". */
const FORMAT = /^[\W_]*(?:[A-Za-z]{1,8}[\W_]+)?$/
const MOST_IDS = 20

export interface Variable {
  name: string
  /** As it was recorded. */
  value: string
  /** The type of a whole value. A part of a text is typed by where it is used. */
  type: string
  /** It is absent for a variable of the environment. */
  source?: Occurrence
  /** An answer may have another value in its place. Otherwise the recorded one is expected. */
  mayVary?: boolean
  /** A rules file puts a fresh text in the recorded one's place, wherever that is. */
  isFresh?: boolean
  /** It is saved only while it has its recorded value, so a step that needs it is sent only then. */
  isGuard?: boolean
  /** Where it is used. By default, wherever it is seen to be the same thing. */
  places?: Place[]
}

export type Hole = Span & { variable: Variable }

/** Its recorded value is nowhere by chance. */
export const isDistinct = ({ value, isFresh }: Variable): boolean => isFresh === true || isUnique(value)

export const keysOf = (address: Address): string[] => address.filter((key) => typeof key === 'string')

export function thingOf({ name, value }: Variable, { step, address, text, start }: Occurrence): SavedThing {
  const keys = keysOf(address)
  const label =
    text === value
      ? keys.at(-1)
      : text
          .slice(Math.max(0, start - 20), start)
          .match(/\p{L}+/gu)
          ?.at(-1)
  return { value, names: [name, label ?? ''], around: [step.name ?? '', keys.at(-2) ?? ''] }
}

/** The parts of some secrets that no variable stands for yet. */
export function uncovered(secrets: Secret[], holes: Span[], text: string): Secret[] {
  return secrets.flatMap((secret) => {
    const inside = holes.filter(({ start, end }) => start < secret.end && secret.start < end)
    if (inside.length === 0) return secret
    const ends = [secret.start, ...inside.map(({ end }) => end)]
    return ends
      .map((start, at) => ({ start, end: inside[at]?.start ?? secret.end }))
      .map((span) => ({ ...span, mark: '', value: text.slice(span.start, Math.max(span.start, span.end)) }))
      .filter(({ value }) => !FORMAT.test(value))
  })
}

export class Variables {
  private readonly names = new Set(RESERVED)
  private readonly byValue = new Map<string, Variable[]>()
  private readonly ids: Variable[] = []
  private readonly bySecret = new Map<string, Variable>()
  private readonly environment = new Map<string, string>()
  /** The variables of the environment that the scenario needs. */
  readonly outside = new Set<string>()

  /** The variables that were recorded with this value, the latest first. */
  withValue(value: string): Variable[] {
    return this.byValue.get(value)?.toReversed() ?? []
  }

  /** The latest ids that answers gave, and that may be new in each run. */
  get latestIds(): Variable[] {
    return this.ids.slice(-MOST_IDS)
  }

  has(value: string): boolean {
    return this.byValue.has(value)
  }

  /** The name is made of `label`, and of a number if that is taken. */
  named(label: string, rest: Omit<Variable, 'name'>): Variable {
    const stem =
      label
        .replace(/\W+/g, '_')
        .replace(/^[\d_]+|_+$/g, '')
        .slice(0, 40) || 'id'
    let name = stem
    for (let count = 2; this.names.has(name); count++) name = `${stem}_${count}`
    this.names.add(name)
    return { ...rest, name }
  }

  add(variable: Variable): void {
    append(this.byValue, variable.value, variable)
    if (variable.mayVary && variable.source) this.ids.push(variable)
  }

  ofSecret(value: string): Variable | undefined {
    return this.bySecret.get(value)
  }

  addSecret(variable: Variable): void {
    this.bySecret.set(variable.value, variable)
  }

  /** A secret that the client is the first to send comes from the environment. */
  fromEnvironment(value: string, key: string): Variable {
    const name = REDACTED.test(value) ? variableOfMark(value) : variableFor(value, key, this.environment)
    const variable = { name: `env:${name}`, value, type: 'string' }
    this.outside.add(name)
    this.addSecret(variable)
    return variable
  }
}
