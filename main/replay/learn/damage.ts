/** Tries a rule on damaged copies of the answer that it was made for, to see what it would let pass. */
import { amountOf } from '@shared/diff/holes'
import { valueAt, withValueAt } from '@shared/diff/path'
import { asObject, isJsonNumber, isJsonObject, type Json, type JsonObject } from '@shared/json/value'
import type { Caveat, SessionNotes } from '@shared/replay'
import { appliesTo, type SessionSteps } from '../../session/step'
import { Comparer, orFailed } from '../compare'
import type { Run } from '../run'
import { cut, textOf } from '../words'
import type { Offer } from './proposal'

interface Damage {
  /** As it is named to a person. */
  name: string
  /** What stands in the place. Nothing stands for a member that is lost. */
  value: Json | undefined
  /** A rule that lets this pass says little about the value. Others, such as 0 for a duration, it may have to allow. */
  isGross: boolean
}

const NUMBER = /-?\d[\d,]*(?:\.\d+)?/

function damagedTexts(part: string, seen: string[]): Array<Damage & { value: string }> {
  const isPhrase = /\s/.test(part)
  // A random id of letters and digits may be any word of its length.
  const isId = !isPhrase && seen.some((text) => /^\S*\d\S*$/.test(text))
  const damages = [{ name: 'other words', value: isPhrase ? 'something went wrong' : 'failure', isGross: !isId }]
  const [number] = /^\D*[\d,.]+\D*$/.test(part) ? (NUMBER.exec(part) ?? []) : []
  if (number === undefined || amountOf(number) === 0) return damages
  const values = [number, ...seen.map((text) => NUMBER.exec(text)?.[0] ?? '')].map(amountOf)
  const isFarFromZero = Math.min(...values.map(Math.abs)) > 3 * (Math.max(...values) - Math.min(...values))
  const isOneSign = values.every((value) => value * amountOf(number) > 0)
  const replaced = (value: number): string => part.replace(number, String(value))
  return [
    ...damages,
    { name: '0', value: replaced(0), isGross: false },
    { name: 'the other sign', value: replaced(-amountOf(number)), isGross: isOneSign && isFarFromZero },
    { name: 'a number 1,000 times as large', value: replaced(Math.round(amountOf(number) * 1000)), isGross: false },
  ]
}

function damagesTo(value: Json, { span, seen, address, rule }: Offer): Damage[] {
  if (rule.rule === 'list' && rule.filled !== undefined)
    return [
      {
        name: 'wrong items',
        value: rule.filled + '\nfailure'.repeat((rule.head ?? 0) + (rule.tail ?? 0) + 1),
        isGross: true,
      },
    ]
  const lost = typeof address.at(-1) === 'string' ? [{ name: 'its loss', value: undefined, isGross: false }] : []
  const text = textOf(value)
  if (text !== undefined) {
    const { start, end } = span ?? { start: 0, end: text.length }
    const inPlace = damagedTexts(cut(text, { start, end }), seen).map((damage) => {
      const whole = text.slice(0, start) + damage.value + text.slice(end)
      return { ...damage, value: isJsonNumber(value) && Number.isFinite(Number(whole)) ? { number: whole } : whole }
    })
    return [...inPlace, ...lost]
  }
  if (typeof value === 'boolean') return [{ name: 'the opposite', value: !value, isGross: true }, ...lost]
  if (isJsonObject(value) && value.size > 0)
    return [{ name: 'an empty object', value: new Map(), isGross: true }, ...lost]
  if (!Array.isArray(value)) return [{ name: 'any other value', value: 'failure', isGross: true }, ...lost]
  if (value.length === 0) return [{ name: 'wrong items', value: ['failure'], isGross: true }, ...lost]
  return [
    { name: 'an empty list', value: [], isGross: true },
    { name: 'wrong items', value: value.map(garbled), isGross: true },
    ...lost,
  ]
}

/** A value of the same shape, with other contents. */
function garbled(value: Json): Json {
  if (Array.isArray(value)) return value.map(garbled)
  if (isJsonObject(value)) return new Map(Array.from(value, ([key, member]) => [key, garbled(member)]))
  if (isJsonNumber(value)) return { number: `${value.number.replace(/\D/g, '')}7` }
  return typeof value === 'string' ? `${value} failure` : value
}

/** The damage that passes under a rule. `recorded` is the answer of its first step, with its twins folded. */
export function missedBy(offer: Offer, recorded: JsonObject, recording: SessionSteps): Array<Omit<Damage, 'value'>> {
  const { rule, address, steps } = offer
  const value = valueAt(recorded, address)
  if (value === undefined) return []
  return damagesTo(value, offer).filter((damage) => {
    // A comparer remembers the links that it has followed, so each damage gets its own.
    const comparer = new Comparer(recording, { rules: [rule], learned: true }, recording.revision)
    const { verdict } = orFailed(() => {
      const { differences } = comparer.compare(
        steps[0],
        recorded,
        asObject(withValueAt(recorded, address, damage.value)),
      )
      return { verdict: differences.length === 0 ? 'same' : 'changed' }
    })
    return verdict === 'same'
  })
}

const STALE =
  "The list of the run before would pass here, since nothing tells this run's own items from an earlier run's. To catch a call that saves nothing, give it a fresh value such as ${uuid}, or add a setup."

/** Names the first step whose list should have the run's own items, and passes with the answer of the run before. */
export function passesStale(run: Run, earlier: Run | undefined, notes: SessionNotes): Caveat[] {
  const lists = notes.rules.filter((rule) => rule.rule === 'list' && rule.own)
  if (!earlier || lists.length === 0) return []
  const comparer = new Comparer(run.recording, notes, run.seenConnection.revision)
  for (const [number, seen] of run.answers) {
    const step = run.recording.steps[number - 1]!
    const stale = lists.some((rule) => appliesTo(rule, step)) ? earlier.answers.get(number) : undefined
    const { verdict } = comparer.judge(step, stale ?? seen)
    if (stale && verdict === 'same') return [{ step: number, kind: 'loose', message: STALE }]
  }
  return []
}
