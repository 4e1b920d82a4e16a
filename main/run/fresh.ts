/** Values that are new in each run: `${uuid}`, `${now}` and `${random}`. */
import { createHash, randomInt, randomUUID } from 'node:crypto'
import { UserError } from '@shared/errors'
import type { Report } from '@shared/replay'
import { isNumberFormat, printTime } from './fresh-times'

const FRESH = /^(?:uuid|now(?: ?([+-][^:#]*))?|random)(?::([^#]*))?(?:#(.+))?$/
const RANGE = /^(-?\d{1,15})(?:\.\.|-)(-?\d{1,15})$/
const LETTERS = 'abcdefghijklmnopqrstuvwxyz'
const CHARACTERS = `${LETTERS}0123456789`
const RANDOM_LENGTH = 10

export interface FreshValue {
  text: string
  isNumber: boolean
}

/** Gives the value of what stands between `${` and `}`. It throws a UserError for a form that means nothing. */
export type Draw = (name: string) => FreshValue

export const isFresh = (name: string): boolean => FRESH.test(name)

/** Such a value is known only in the one place that draws it, so no answer can have it unless that place sent it. */
export const isUnrepeatable = (name: string): boolean => isFresh(name) && !name.startsWith('now') && !name.includes('#')

export const newSeed = (): number => randomInt(1_000_000)

function randomValue(bytes: Buffer, range: string | undefined): FreshValue {
  if (range === undefined) {
    // A letter comes first, so that the text is never taken for a number.
    const characters = Array.from(bytes.subarray(0, RANDOM_LENGTH), (byte, at) =>
      at === 0 ? LETTERS[byte % LETTERS.length] : CHARACTERS[byte % CHARACTERS.length],
    )
    return { text: characters.join(''), isNumber: false }
  }
  const [, least, most] = RANGE.exec(range) ?? []
  if (least === undefined || most === undefined || BigInt(least) > BigInt(most))
    throw new UserError(`"${range}" is not a range of whole numbers, such as \${random:1..100}.`)
  const drawn = BigInt(`0x${bytes.toString('hex')}`) % (BigInt(most) - BigInt(least) + 1n)
  return { text: String(BigInt(least) + drawn), isNumber: true }
}

/** The fresh values of one run of one file. */
export class Fresh {
  /** The seed has decided a value, so it is needed to repeat the run. */
  hasUsedSeed = false
  private readonly named = new Map<string, string>()

  /** `file` tells apart the files of a run, which have one seed. */
  constructor(
    readonly seed: number,
    private readonly file: string,
  ) {}

  /**
   * In one place, one spelling is one value. With `#name`, it is one value in all places. A random value depends on
   * nothing but the seed, the place and the spelling, so a run of some of the steps draws the same for them.
   */
  at(place: string): Draw {
    const own = new Map<string, string>()
    return (name) => {
      const [, offsets = '', format, label] = FRESH.exec(name) ?? []
      const kept = label === undefined ? own : this.named
      const once = (kind: string, make: () => string): string => {
        const key = `${kind}#${label ?? ''}`
        const value = kept.get(key) ?? make()
        kept.set(key, value)
        return value
      }
      if (name.startsWith('now')) {
        const instant = Number(once('now', () => String(Date.now())))
        return { text: printTime(instant, offsets, format), isNumber: isNumberFormat(format) }
      }
      if (name.startsWith('uuid')) {
        if (format !== undefined) throw new UserError(`A UUID has no format. To name one, write \${uuid#${format}}.`)
        return { text: once('uuid', randomUUID), isNumber: false }
      }
      this.hasUsedSeed = true
      const source = JSON.stringify([this.seed, this.file, label === undefined ? place : '', name])
      return randomValue(createHash('sha256').update(source).digest(), format)
    }
  }
}

/** Throws a UserError for a form that means nothing. */
export function checkFresh(name: string): void {
  new Fresh(0, '').at('')(name)
}

/** A run that did not pass says, wherever its failures are shown, how to repeat it. */
export function withSeed(report: Report, { seed, hasUsedSeed }: Fresh): Report {
  if (!hasUsedSeed) return report
  const advice = `To send the same random values again, add --seed ${seed}.`
  const { passed, problems, steps } = report
  if (passed) return report
  const first = steps.find(({ verdict }) => verdict === 'failed' || verdict === 'changed')
  if (!first) return { ...report, problems: [...problems, advice] }
  const reason = first.reason === undefined ? advice : `${first.reason}\n${advice}`
  return { ...report, steps: steps.map((step) => (step === first ? { ...step, reason } : step)) }
}
