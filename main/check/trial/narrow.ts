/** Finds which of a host's traits a server fails over, by starting it with some of them and not with the others. */
import { delimiter } from 'node:path'
import type { Failure, Run } from './run'
import type { Subject, Traits } from './setup'

export type Trait = keyof Traits

const START: Trait[] = ['texts', 'folder', 'path', 'dropped', 'withheld']
const GREETING: Trait[] = ['opening', 'firstId', 'capabilities', 'info', 'params']

export interface Culprit {
  trait: Trait
  /** How the server failed with it. */
  failure: Failure
  /** The variables, or the folders of our PATH, that the server cannot do without. */
  needed: string[]
}

export type Experiment = (traits: Traits) => Promise<Run>

const pick = (traits: Traits, names: Trait[]): Traits => Object.fromEntries(names.map((name) => [name, traits[name]]))

/**
 * Adds one trait after another to our own start, and leaves out each that breaks it. It resolves with nothing if even
 * our own start fails now, since the trial then shows nothing about the host.
 */
export async function culpritsAmong(
  traits: Traits,
  failure: Failure,
  subject: Subject,
  experiment: Experiment,
): Promise<Culprit[] | undefined> {
  const order =
    failure.kind === 'exit' || failure.kind === 'sign-in' ? [...START, ...GREETING] : [...GREETING, ...START]
  const differing = order.filter((trait) => traits[trait] !== undefined)
  const harmless: Trait[] = []
  const culprits: Culprit[] = []
  for (const [at, trait] of differing.entries()) {
    const base = pick(traits, harmless)
    const run = await experiment({ ...base, [trait]: traits[trait] })
    if (!run.failure) {
      harmless.push(trait)
      continue
    }
    const isLast = !(await experiment(pick(traits, [...harmless, ...differing.slice(at + 1)]))).failure
    if (!isLast && harmless.length === 0 && (await experiment({})).failure) return undefined
    const fails = async (change: Traits): Promise<boolean> =>
      (await experiment({ ...base, ...change })).failure !== undefined
    culprits.push({ trait, failure: run.failure, needed: await neededFor(trait, traits, run.failure, subject, fails) })
    if (isLast) break
  }
  return culprits
}

async function neededFor(
  trait: Trait,
  traits: Traits,
  { stderr = '', diagnosis }: Failure,
  { environment }: Subject,
  fails: (change: Traits) => Promise<boolean>,
): Promise<string[]> {
  if (trait === 'path') {
    const { path = '' } = traits
    const theirs = path.split(delimiter)
    const ours = [...new Set(environment.PATH?.split(delimiter))].filter((folder) => folder && !theirs.includes(folder))
    const without = (some: string[]): string =>
      [...ours.filter((folder) => !some.includes(folder)), path].join(delimiter)
    return bisect(ours, (some) => fails({ path: without(some) }))
  }
  if (trait !== 'withheld' && trait !== 'dropped') return []
  // A server mostly names the variable that it misses.
  const names = traits[trait] ?? []
  const words = new Set(`${stderr} ${diagnosis.cause}`.split(/\W+/))
  const named = names.filter((name) => name.length > 1 && words.has(name))
  const isEnough = named.length > 0 && !(await fails({ [trait]: names.filter((name) => !named.includes(name)) }))
  return bisect(isEnough ? named : names, (some) => fails({ [trait]: some }))
}

/** The items that fail on their own, of some that are known to fail together. */
async function bisect(items: string[], fails: (some: string[]) => Promise<boolean>): Promise<string[]> {
  if (items.length <= 1) return items
  const middle = Math.ceil(items.length / 2)
  const found: string[] = []
  for (const half of [items.slice(0, middle), items.slice(middle)])
    if (await fails(half)) found.push(...(await bisect(half, fails)))
  return found
}
