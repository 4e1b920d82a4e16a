/** The holes that a text needs: where it differs between runs, and where it follows a clock that has not moved yet. */
import { literal, type Span } from '@shared/diff/template'
import { TIME } from '@shared/diff/times'
import { cut, overlapping, replaceSpans } from '../words'
import type { Periods } from './clocks'
import { countAt } from './countdowns'
import { type DateSpan, datesIn } from './dates'
import { type Label, steadyRange } from './numbers'
import { type Hints, labelWords, patternFor } from './patterns'
import type { Context, Proposal } from './proposal'
import { pooledTemplates } from './ranges'
import { type Region, regionsOf } from './regions'

const TIMES = new RegExp(TIME, 'g')
const NUMBERS = /(?<![\w.])-?\d+(?:\.\d+)?(?![\d.:]\d)/g
/** A time of day at which a day begins or a deadline falls. Any other is the moment when something happened. */
const SET_TIME = /(?<![\d:+-])\d\d?:(?:00|30)(?::00(?:[.,]0+)?)?(?![\d:.])|23:59/
const LABEL_LENGTH = 40

export interface Surroundings
  extends Pick<Context, 'periods'>, Partial<Pick<Context, 'step' | 'wasSent' | 'listLengths'>> {
  /** The words of the text's key. */
  key: string
  /** The text is an id, so no number in it is a measure. */
  isId?: boolean
}

export type Hole = Region & Pick<Proposal, 'runs' | 'expiry'> & { pattern: string }

function labelAt(text: string, { start, end }: Span, { key, isId }: Surroundings): Label {
  const lead = text.slice(Math.max(0, start - LABEL_LENGTH), start)
  const words = labelWords(/[^\n|,;()\d]*$/.exec(lead)?.[0] ?? '').split(' ')
  return { words: start === 0 ? key : words.slice(-2).join(' '), unit: text.slice(end, end + LABEL_LENGTH), isId }
}

/** A template cannot begin or end in the middle of a word. */
function wholeWords(text: string, { start, end }: Span): Span {
  const ahead = /[A-Za-z\d]*$/.exec(text.slice(Math.max(0, start - LABEL_LENGTH), start))?.[0] ?? ''
  const behind = /^[A-Za-z\d]*/.exec(text.slice(end, end + LABEL_LENGTH))?.[0] ?? ''
  return { start: start - ahead.length, end: end + behind.length }
}

const spansOf = (text: string, pattern: RegExp): Span[] =>
  Array.from(text.matchAll(pattern), ({ 0: found, index }) => ({ start: index, end: index + found.length }))

const endsInId = (lead: string): boolean => /^[A-Za-z][-_]$/.test(lead.slice(-2))

/** The regions of a text that may need a hole, and the dates in it. Both are in order. */
export function studyText(
  text: string,
  runs: string[],
  around: Surroundings,
): { regions: Region[]; dates: DateSpan[] } {
  const { periods, key, step, wasSent } = around
  // A date is no clock where the answer only repeats it from a request.
  const isRepeat = (span: Span): boolean => {
    const leads = step?.params?.split(cut(text, span)).slice(0, -1) ?? []
    // A date that stands alone is no repeat of the one inside an id.
    return leads.some((lead) => !endsInId(lead) || endsInId(text.slice(0, span.start)))
  }
  const isSet = (date: DateSpan): boolean =>
    date.readings.every(({ end, offsetMs, offsetMonths }) => end < date.end || offsetMs !== 0 || offsetMonths) &&
    wasSent?.(cut(text, date)) === true
  const times = spansOf(text, TIMES)
  const isInMoment = (date: Span): boolean =>
    overlapping(times, date).some((time) => cut(text, time).includes(':') && !SET_TIME.test(cut(text, time)))
  const dates = datesIn(text, periods.recorded, key).filter(
    (date) => !isInMoment(date) && !isSet(date) && (date.end - date.start <= 4 || !isRepeat(date)),
  )
  const steady = spansOf(text, NUMBERS).filter((span) => {
    const number = cut(text, span)
    const label = labelAt(text, span, around)
    return (steadyRange(number, number, label) ?? countAt(label)) !== undefined
  })
  const words = [...dates, ...steady].map((span) => wholeWords(text, span))
  return { regions: regionsOf(text, runs, [...times.filter((time) => !isRepeat(time)), ...words]), dates }
}

/** The plural that follows a count which has risen from 1. */
function pluralOf(recorded: string, texts: string[]): string | undefined {
  const [plural = '', ...others] = new Set(texts.filter((text) => text !== recorded))
  const isPlural = [`${recorded}s`, `${recorded}es`, recorded.replace(/y$/, 'ies')].includes(plural)
  return isPlural && others.length === 0 && /^\p{L}+$/u.test(recorded) ? `{either ${recorded}|${plural}}` : undefined
}

/** A count that has risen since the session and then stood still is no change if its list has done the same. */
function countOfFullList(recorded: string, texts: string[], { listLengths }: Surroundings): string | undefined {
  const isCount = recorded !== texts[0] && listLengths?.has([recorded, ...texts].join())
  return isCount ? `{integer ${recorded}..${texts[0]}}` : undefined
}

export function holesIn(text: string, regions: Region[], dates: DateSpan[], around: Surroundings): Hole[] {
  const holes: Hole[] = []
  for (const region of regions) {
    const { start, texts } = region
    const recorded = cut(text, region)
    const label = labelAt(text, region, around)
    const hints: Hints = { periods: around.periods, label, isJoined: /\w/.test(text[start - 1] ?? ''), numbers: [] }
    const within = <Part extends Span>(span: Part): Part => ({
      ...span,
      start: span.start - start,
      end: span.end - start,
    })
    const own = overlapping(dates, region).map((date) => ({ ...within(date), readings: date.readings.map(within) }))
    const last = holes.at(-1)
    const followsCount = last && cut(text, last) === '1' && /^ (?:\p{L}+ )?$/u.test(text.slice(last.end, start))
    const pattern =
      (followsCount ? pluralOf(recorded, texts) : undefined) ??
      patternFor(recorded, texts, hints, own) ??
      countOfFullList(recorded, texts, around)
    if (pattern === undefined) continue
    const runs = Math.max(0, ...hints.numbers.map((number) => number.runs))
    holes.push({ ...region, pattern, runs, expiry: hints.numbers.find(({ expiry }) => expiry)?.expiry })
  }
  const pooled = pooledTemplates(
    holes,
    ({ pattern }) => pattern,
    () => '',
  )
  return holes.map((hole) => ({ ...hole, pattern: pooled.get(hole) ?? hole.pattern }))
}

/** The template for an id of several tokens, such as a URI. All that is the same in it stays. */
export function patternForValue(recorded: string, texts: string[], periods: Periods): string | undefined {
  const around = { periods, key: '', isId: true }
  const { regions, dates } = studyText(recorded, texts, around)
  const holes = holesIn(recorded, regions, dates, around)
  return holes.length > 0 ? replaceSpans(recorded, holes, ({ pattern }) => pattern, literal) : undefined
}
