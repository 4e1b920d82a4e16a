/** The narrowest template that two texts both fit, for a user who makes a rule from one difference. */
import { UUID, writeRange } from './holes'
import { literal } from './template'
import { CLOCK_SLACK_MS, followsClock, type Period, readTime, TIME } from './times'

/** A number that is a part of a word, such as a hash, is no amount. */
const VARYING = new RegExp(
  String.raw`${UUID}|${TIME}|(?<![\p{sc=Latin}\d.])-?\d+(?:\.\d+)?(?:[eE][+\-]?\d+)?(?!\d|[a-fA-F]+\d)`,
  'gu',
)
const IS_UUID = new RegExp(`^${UUID}$`)

function holeFor(before: string, after: string, period: Period): string | undefined {
  if (IS_UUID.test(before) && IS_UUID.test(after)) return '{uuid}'
  const time = readTime(after)
  if (time && readTime(before) && followsClock(time, period, 0, CLOCK_SLACK_MS)) return '{now}'
  const ends = [Number(before), Number(after)]
  if (ends.every(Number.isFinite))
    return `{number ${writeRange({ least: Math.min(...ends), most: Math.max(...ends) })}}`
  return time && readTime(before) ? '{time}' : undefined
}

/** Gives nothing if more than numbers, times and UUIDs differ. `period` is when the second text was made. */
export function narrowestTemplate(before: string, after: string, period: Period): string | undefined {
  const olds = [...before.matchAll(VARYING)]
  const news = [...after.matchAll(VARYING)]
  if (before === after || before.replace(VARYING, '\0') !== after.replace(VARYING, '\0')) return undefined
  let template = ''
  let end = 0
  for (const [at, { 0: old, index }] of olds.entries()) {
    const now = news[at]?.[0] ?? ''
    const hole = old === now ? old : holeFor(old, now, period)
    if (hole === undefined) return undefined
    template += literal(before.slice(end, index)) + hole
    end = index + old.length
  }
  return template + literal(before.slice(end))
}
