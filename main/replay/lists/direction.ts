/** Which way the ids and the times of a list run. That shows a list to have turned round, although all its items are new. */
import { readTime, TIME } from '@shared/diff/times'
import { type Json, printJson } from '@shared/json/value'
import type { Direction, ListSettings } from '@shared/replay'
import { identitiesOf } from './entries'

const LONGEST_ID = 80
const LONGEST_STUDIED = 2000
/** One step the wrong way may be a date in an id that has rolled over. */
const FEWEST_STEPS = 2
const FIRST_TIME = new RegExp(TIME)
const IN_ORDER = new Intl.Collator('en', { numeric: true })

type Key = 'ids' | 'times'

/** For each item but the first, the sign of its step from the one before. It is NaN where the two cannot be compared. */
function stepsOf(key: Key, items: Json[], ids: string[]): number[] {
  if (key === 'times') {
    const times = items.map((item) => readTime(FIRST_TIME.exec(printJson(item).slice(0, LONGEST_STUDIED))?.[0] ?? ''))
    const instants = times.map((time) => (time?.hasDate ? (time.instants[0] ?? NaN) : NaN))
    return instants.slice(1).map((instant, at) => Math.sign(instant - (instants[at] ?? NaN)))
  }
  const frameOf = (id: string): string => id.replace(/\d+/g, '0')
  return ids.slice(1).map((id, at) => {
    const before = ids[at] ?? ''
    return id.length <= LONGEST_ID && frameOf(id) === frameOf(before) ? Math.sign(IN_ORDER.compare(id, before)) : NaN
  })
}

function directionOf(steps: number[]): Direction | undefined {
  const moves = steps.filter((step) => step !== 0)
  if (moves.length < FEWEST_STEPS) return undefined
  if (moves.every((step) => step > 0)) return 'rising'
  return moves.every((step) => step < 0) ? 'falling' : undefined
}

/** The way that the ids run in all these lists, or else the times. */
export function commonDirection(lists: Json[][], identities: string[][]): Pick<ListSettings, Key> {
  for (const key of ['ids', 'times'] as const) {
    const steps = lists.map((items, at) => stepsOf(key, items, identities[at] ?? []))
    const direction = steps.some(directionOf) ? directionOf(steps.flat()) : undefined
    if (direction) return { [key]: direction }
  }
  return {}
}

/** Says so if most of a list runs against its rule. */
export function describeTurn(recorded: Json[], now: Json[], settings: ListSettings): string | undefined {
  for (const key of ['ids', 'times'] as const) {
    const due = settings[key]
    if (!due) continue
    const steps = stepsOf(key, now, identitiesOf([recorded, now])[1] ?? [])
    const sign = due === 'rising' ? 1 : -1
    const right = steps.filter((step) => step === sign).length
    const wrong = steps.filter((step) => step === -sign).length
    if (wrong >= FEWEST_STEPS && wrong > right) return `its rule expects ${due} ${key}, and most run the other way`
  }
  return undefined
}
