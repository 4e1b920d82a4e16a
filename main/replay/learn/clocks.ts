/** Whether a time follows the time of the run, which is the only thing that makes it a clock. */
import { nowHole } from '@shared/diff/holes'
import { CLOCK_SLACK_MS, DAY_MS, followsClock, MINUTE_MS, type Period, readTime, type Time } from '@shared/diff/times'
import { varies } from './regions'

/** A number that is further from now than this is not a time. */
const FURTHEST_EPOCH_MS = 400 * DAY_MS
const QUARTER_MS = 15 * MINUTE_MS
/** What time zones can add, in quarters of an hour. */
const ZONE_SHIFTS = Array.from({ length: 209 }, (_, at) => (at - 104) * QUARTER_MS)

/** When the step was answered: in the session, and in each run. */
export interface Periods {
  recorded: Period
  runs: Period[]
}

/** The hole for a recorded time and what the runs have in its place, if they are times and are to have one. */
export function timeHole(recorded: string, texts: string[], periods: Periods): string | undefined {
  const [old, ...times] = [recorded, ...texts].map(readTime)
  if (!old || !times.every((time): time is Time => time?.format === old.format)) return undefined
  const isEpoch = old.format.startsWith('epoch')
  const offset = offsetOf(times, periods.runs)
  const isClock = offset !== undefined && (!isEpoch || Math.abs(offset) < FURTHEST_EPOCH_MS)
  const follows = (shift: number, slackMs: number): boolean => followsClock(old, periods.recorded, shift, slackMs)

  if (!varies(texts)) {
    // The runs were a second apart, so only a clock that counts minutes or days can have stood still.
    const hasMoved = recorded !== texts[0]
    const isRoundlyAhead =
      old.unitMs === MINUTE_MS &&
      old.hasDate &&
      isClock &&
      offset % QUARTER_MS === 0 &&
      Math.abs(offset) < FURTHEST_EPOCH_MS
    const isCoarseClock =
      isClock && old.unitMs >= MINUTE_MS && (hasMoved || offset === 0 || isRoundlyAhead) && follows(offset, 0)
    return isCoarseClock ? nowHole(offset) : undefined
  }
  if (!isClock) return isEpoch ? undefined : '{time}'
  // The session may come from another zone.
  if ((old.hasZone ? [0] : ZONE_SHIFTS).some((shift) => follows(offset + shift, CLOCK_SLACK_MS))) return nowHole(offset)
  // It was a clock too, and a round time further ahead or behind: a token that lasted an hour now lasts a day.
  const [instant = 0] = old.instants
  const round = Math.round((instant - periods.recorded[1]) / (5 * MINUTE_MS)) * 5 * MINUTE_MS
  const wasClock = periods.recorded[0] > DAY_MS && follows(round, 0)
  return wasClock ? '' : nowHole(offset)
}

/** How far ahead of the clock all the times are, to the minute. */
function offsetOf(times: Time[], periods: Period[]): number | undefined {
  const allFollow = (offset: number, slackMs: number): boolean =>
    times.every((time, at) => followsClock(time, periods[at] ?? [0, 0], offset, slackMs))
  if (allFollow(0, 0)) return 0
  const [first] = times
  const [from, to] = periods[0] ?? [0, 0]
  if (!first) return undefined
  // Of the two readings of 1/2/2027, the nearer is the likelier.
  for (const instant of first.instants.toSorted((a, b) =>
    Math.round((Math.abs(a - to) - Math.abs(b - to)) / DAY_MS / 2),
  )) {
    const isCoarse = first.unitMs >= MINUTE_MS
    const exact = isCoarse ? Math.ceil((instant - to) / first.unitMs) * first.unitMs : instant - to
    if (allFollow(exact, isCoarse ? 0 : to - from + first.unitMs)) return Math.round(exact / MINUTE_MS) * MINUTE_MS || 0
  }
  return undefined
}
