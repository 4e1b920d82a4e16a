/** Finds the dates in a text that follow the day of the run, however they are spelt. */
import { calendarsAt, dateSource, type FieldName, FIELDS, isDateOf, MONTH_NAMES, type Offset } from '@shared/diff/dates'
import { UUID, writeOffset } from '@shared/diff/holes'
import type { Span } from '@shared/diff/template'
import { DAY_MS, type Period } from '@shared/diff/times'
import { cut } from '../words'
import type { Periods } from './clocks'

/** The fields that may stand for each part of a date. */
const PARTS: Record<string, FieldName[]> = {
  y: ['YYYY', 'YY'],
  g: ['GGGG'],
  m: ['MMMM', 'MMM', 'MM', 'M'],
  d: ['Do', 'DD', 'D'],
  j: ['DDD'],
  w: ['W'],
  q: ['Q'],
  e: ['dddd', 'ddd'],
  h: ['HH'],
  n: ['mm'],
  s: ['ss'],
}
/** The orders in which people write year, month, day, day of the year, week, quarter, weekday and time of day. */
const ORDERS = 'ymdhns ymdhn ymdh ymd dmy mdy emdy edmy emd edm ym my md dm yj gw wg yq qy y w q m e'.split(' ')
const LEADS: Record<string, RegExp> = { w: /[-_ /]?(?:week|wk|kw|cw|w)[ _-]?|-/iy, q: /[-_ /]?q/iy, h: /[T_\-. ]?/y }
const SEPARATOR = /(?:, | of |[-/._ ]|[年月년월] ?)?/y
const TIME_SEPARATOR = /[-:._]?/y
const ROUND_EPOCH = /\d{8}00(?:000)?(?!\d)/y
const FIELD_PATTERNS = new Map(Object.entries(FIELDS).map(([name, { source }]) => [name, new RegExp(source, 'y')]))
const STARTS = new RegExp(
  String.raw`${UUID}|[\da-f]{20,}|(?<!\d)(\d)|(?<![A-Za-z])(${FIELDS.MMM.source}|${FIELDS.ddd.source}|[Ww]eek|[KC]?W|Q)`,
  'g',
)
/** A value that is a part of a date by itself is told by its key. */
const FIELDS_BY_KEY: Array<[RegExp, FieldName]> = [
  [/(?:^| )month$/, 'M'],
  [/(?:^| )day(?: of month)?$/, 'D'],
  [/(?:^| )week(?: number| of year)?$/, 'W'],
  [/(?:^| )quarter$/, 'Q'],
  [/(?:^| )hour$/, 'HH'],
]
/** A date that was the same in the session and in every run is taken for a due date or a window only this far away. */
const MOST_DAYS_AHEAD = 92
const USUAL_DAYS = new Set([120, 180, 365, 366, -1, -7, -14, -28, -30, -90])
const SERIES_KEY = /^(?:date|day|from|since|start)\b/
const LONGEST_DATE = 24
const LONGEST_SEARCHED = 200_000

/** One way to read a span as a date. */
interface Reading extends Span {
  format: string
  texts: Partial<Record<FieldName, string>>
}

export interface DateSpan extends Span {
  /** The longest come first. */
  readings: Array<Reading & Offset>
  /** Its key is that of a day in a series, or of the start of one, so it may well be any of the last days. */
  isInSeries?: boolean
  /** It is as likely a part of a name, so it counts only in a value that varies. */
  isFaint?: boolean
}

function matchAt(pattern: RegExp | undefined, text: string, at: number): string | undefined {
  if (!pattern) return undefined
  pattern.lastIndex = at
  return pattern.exec(text)?.[0]
}

function readOn(text: string, [part, ...rest]: string[], sofar: Reading): Reading[] {
  if (part === undefined) return [sofar]
  const isFirst = sofar.format === ''
  const usual = part === 'n' || part === 's' ? TIME_SEPARATOR : SEPARATOR
  const lead = isFirst && !LEADS[part] ? '' : matchAt(LEADS[part] ?? usual, text, sofar.end)
  if (lead === undefined) return []
  const at = sofar.end + lead.length
  return (PARTS[part] ?? []).flatMap((name) => {
    const written = matchAt(FIELD_PATTERNS.get(name), text, at)
    const isLenient = name === 'M' || name === 'D'
    if (written === undefined || (isLenient && written.length > 1)) return []
    const format = sofar.format + (/[a-z]/i.test(lead) ? `[${lead}]` : lead) + name
    return readOn(text, rest, {
      ...sofar,
      end: at + written.length,
      format,
      texts: { ...sofar.texts, [name]: written },
    })
  })
}

const hasMonthName = ({ texts }: Reading): boolean => (texts.MMM ?? texts.MMMM) !== undefined
const dayIn = ({ texts }: Reading): number => Number.parseInt(texts.DD ?? texts.D ?? texts.Do ?? '')
const isWhole = (reading: Reading): boolean =>
  /Y/.test(reading.format) && /M/.test(reading.format) && dayIn(reading) > 0

/** Whether the span stands apart as a date does, and is not a few digits of something else. */
function isSpeltAsDate(text: string, reading: Reading): boolean {
  const { start, end, format, texts } = reading
  const fields = format.replace(/\[[^\]]*\]/g, ' ')
  const ahead = text.slice(Math.max(0, start - 2), start)
  const behind = text.slice(end, end + 3)
  const isInId = /(?:[A-Za-z][-_/]?)$/.test(ahead) || /^[-_/]\w/.test(behind)
  if (/[A-Za-z]$/.test(cut(text, reading)) && /^[a-z]/.test(behind)) return false
  if (/\d[.,:]$/.test(ahead) || (/^[.,:]\d/.test(behind) && !isWhole(reading))) return false
  // A number with no padding needs something to part it from the next.
  if (/(?<!M)M[DY]|(?<!D)D(?:Y|M(?!MM))|[YD]M(?!M)|(?:Y|(?<!M)MM)D(?![Do])/.test(fields)) return false
  if (fields.includes(', ') && !hasMonthName(reading)) return false
  if (/^\d/.test(behind))
    return (
      /^(?:YYYY(?:MM)?|(?:YY)?YY.?MM.?DD.*|YYYYDDD)$/.test(fields) &&
      /^\d{2}/.test(behind) &&
      (fields !== 'YYYY' || /^\d{3}/.test(behind))
    )
  if (isWhole(reading))
    return hasMonthName(reading) || !/^[YMD]{4,8}\W[YMD]{1,2}$|^[YMD]{1,2}\W[YMD]{5,}$|[YMD] /.test(fields)
  if (/^(?:MMM|ddd)$/.test(fields)) return isInId
  if (/YYYY|GGGG|^YYMM$|MMM|ddd|W|Q/.test(fields)) return true
  if (/^(?:MM?|YY)$/.test(fields)) return texts.YY !== undefined && /[A-Z][-_/]?$/.test(ahead)
  return /^[YMD]{4,5}$/.test(fields) ? isInId : /^[YMD]+[/月]/.test(fields)
}

/** Such as `W1`, or a year, a week or a quarter by itself inside a word. */
function isFaintDate(text: string, { start, end, format, texts }: Reading, key: string): boolean {
  if (Object.keys(texts).length > 1 || /\b(?:year|week|quarter|period)\b/.test(key)) return false
  const isInWord =
    /[A-Za-z][!@$%&*]?$/.test(text.slice(Math.max(0, start - 2), start)) || /[A-Za-z]/.test(text[end] ?? '')
  return isInWord || format === '[W]W'
}

/** How far the date may be from the day of the period. The likeliest comes first. */
function offsetsOf(text: string, reading: Reading, period: Period): Offset[] {
  const { texts, format } = reading
  const name = (texts.MMMM ?? texts.MMM)?.toLowerCase()
  const month = name ? MONTH_NAMES.findIndex((own) => own.startsWith(name)) : Number(texts.MM ?? texts.M) - 1
  const offsets: Offset[] = [{ offsetMs: 0 }]
  const standsAlone = !/\d/.test(text[reading.end] ?? '')
  for (const today of standsAlone && (isWhole(reading) || (name && dayIn(reading))) ? calendarsAt(period[1]) : []) {
    const thisYear = today.getUTCFullYear()
    const given = texts.YYYY ?? (texts.YY && `20${texts.YY}`)
    for (const year of given ? [Number(given)] : [thisYear, thisYear + 1, thisYear - 1]) {
      const offsetMs = Date.UTC(year, month, dayIn(reading)) - Math.floor(+today / DAY_MS) * DAY_MS
      const offsetMonths = (year - thisYear) * 12 + month - today.getUTCMonth()
      const inMonths =
        offsetMonths !== 0 && dayIn(reading) === today.getUTCDate() ? [{ offsetMs: 0, offsetMonths }] : []
      offsets.push(...(offsetMs % (30 * DAY_MS) === 0 ? [{ offsetMs }, ...inMonths] : [...inMonths, { offsetMs }]))
    }
  }
  if (standsAlone && /^(?:YYYY\WMM|MMMM? YYYY)$/.test(format))
    offsets.push({ offsetMs: 0, offsetMonths: -1 }, { offsetMs: 0, offsetMonths: 1 })
  return offsets.filter((offset) => isDateOf(cut(text, reading), format, period, offset))
}

/** A day or a month of two digits does not show whether a smaller one would be padded. */
function lenient({ format, texts }: Reading): string {
  if (/^YYYY-|^[YMD]{4,}(?![^Hms_T[\]-])/.test(format) && !/^MMM/.test(format)) return format
  const month = texts.MM?.startsWith('1') ? format.replace(/(?<!M)MM(?!M)/, 'M') : format
  return texts.DD && !texts.DD.startsWith('0') ? month.replace(/(?<!D)DD(?!D)/, 'D') : month
}

const daysOf = ({ offsetMs, offsetMonths = 0 }: Offset): number => offsetMs / DAY_MS + offsetMonths * 30

const startsByPeriod = new WeakMap<Period, RegExp>()

/** A quick test of what a number and the text after it must be, since most numbers are no dates. */
function startOfDate(period: Period): RegExp {
  const days = period.flatMap(calendarsAt).map((date) => date.toISOString().split(/\D/))
  const years = days.flatMap(([year]) => [-1, 0, 1].map((shift) => String(Number(year) + shift).slice(2)))
  const dayPairs = days.flatMap(([, month, day]) => [`${month}${day}`, `${day}${month}`])
  const withYear = String.raw`(?:\d\d){0,3}(?:${[...new Set([...years, ...dayPairs])].join('|')})`
  const withMonth = String.raw`\d\d?(?:st|nd|rd|th)?(?: of )?\W?${FIELDS.MMM.source}`
  return new RegExp(String.raw`^(?:${withYear}|${withMonth}|\d+[-/._年月년월]\s?\w+(?:[-/._月월日일]|(?<=[/-]\w+)))`)
}

/** A weekday by itself is taken for one of the coming week. */
function weekdayIn(text: string, period: Period): DateSpan | undefined {
  const whole = { start: 0, end: text.length }
  const readings = ['dddd', 'ddd']
    .flatMap((format) =>
      [0, 1, 2, 3, 4, 5, 6].map((days) => ({ ...whole, format, texts: {}, offsetMs: days * DAY_MS })),
    )
    .filter((reading) => isDateOf(text, reading.format, period, reading))
  return readings.length > 0 ? { ...whole, readings } : undefined
}

/** The Unix time at this place, if it is the start of a day. */
function dayStartAt(text: string, start: number, period: Period): Array<Reading & Offset> {
  const written = matchAt(ROUND_EPOCH, text, start)
  if (!written) return []
  const instant = Number(written.slice(0, 10)) * 1000
  const days = Math.floor((instant - period[1]) / DAY_MS)
  const span = { start, end: start + written.length, format: written.length === 10 ? 'X' : 'x', texts: {} }
  return [days + 1, days, days + 2]
    .map((offset) => ({ ...span, offsetMs: offset * DAY_MS }))
    .filter((reading) => isDateOf(written, reading.format, period, reading))
}

/** The spans that may be dates, in order and apart. `key` is in small words, and is given if the text is all its value. */
export function datesIn(text: string, period: Period, key = ''): DateSpan[] {
  const field = FIELDS_BY_KEY.find(([pattern]) => pattern.test(key))?.[1]
  if (field && isDateOf(text, field, period, { offsetMs: 0 })) {
    const whole = { start: 0, end: text.length }
    return [{ ...whole, readings: [{ ...whole, format: field, texts: {}, offsetMs: 0 }] }]
  }
  const weekday = /(?:^| )(?:week)?day(?: name| of week)?$/.test(key) ? weekdayIn(text, period) : undefined
  if (weekday) return [weekday]
  const mayBeDate = startsByPeriod.get(period) ?? startOfDate(period)
  startsByPeriod.set(period, mayBeDate)
  const found: DateSpan[] = []
  for (const { index: start, 1: digit, 2: name } of text.slice(0, LONGEST_SEARCHED).matchAll(STARTS)) {
    if ((digit ?? name) === undefined || start < (found.at(-1)?.end ?? 0)) continue
    const [dayStart] = dayStartAt(text, start, period)
    if (dayStart) {
      found.push({ start, end: dayStart.end, readings: [dayStart], isInSeries: SERIES_KEY.test(key) })
      continue
    }
    if (digit !== undefined && !mayBeDate.test(text.slice(start, start + LONGEST_DATE))) continue
    const readings = ORDERS.flatMap((order) => readOn(text, [...order], { start, end: start, format: '', texts: {} }))
      .filter((reading) => isSpeltAsDate(text, reading))
      .flatMap((reading) => offsetsOf(text, reading, period).map((offset) => ({ ...reading, ...offset })))
      // Digits that run together are a date in any year by chance.
      .filter(
        (reading) => Math.abs(daysOf(reading)) < 400 || (/YYYY/.test(reading.format) && /\W/.test(reading.format)),
      )
      .map((reading) => ({ ...reading, format: lenient(reading) }))
      .sort((a, b) => b.end - a.end || Math.round(Math.abs(daysOf(a)) / 8) - Math.round(Math.abs(daysOf(b)) / 8))
    const [longest] = readings
    if (!longest) continue
    const isFaint = isFaintDate(text, longest, key)
    found.push({ start, end: longest.end, readings, isInSeries: SERIES_KEY.test(key), isFaint })
  }
  return found
}

function isLikelyToMove(offset: Reading & Offset, { isInSeries }: DateSpan): boolean {
  const days = daysOf(offset)
  // One in some thousand numbers of six digits is a date nearby.
  if (/^[YMD]{6}$/.test(offset.format)) return days === 0
  if (isInSeries && days < 0 && days >= -31) return true
  return (days >= 0 && days <= MOST_DAYS_AHEAD) || USUAL_DAYS.has(days) || [6, 12].includes(offset.offsetMonths ?? 0)
}

export interface DateHole {
  pattern: string
  /** Where the date ends in the recorded text, and where it is in each run's. */
  end: number
  spans: Span[]
}

/**
 * The hole for a recorded date, if each run has its own day in the same format. A recorded value always fits its hole,
 * so a fixed date that only looks like a moving one is still compared.
 */
export function dateHole(
  text: string,
  date: DateSpan,
  runs: string[],
  from: number[],
  periods: Periods,
): DateHole | undefined {
  if (date.isFaint && runs.every((run) => run === text)) return undefined
  const spanIn = (run: number, reading: Reading & Offset): Span | undefined => {
    const own = runs[run] ?? ''
    const pattern = new RegExp(dateSource(reading.format), 'y')
    for (let start = from[run] ?? 0; start < own.length; start++) {
      const written = /\d\d/.test(own.slice(Math.max(0, start - 1), start + 1))
        ? undefined
        : matchAt(pattern, own, start)
      if (written && isDateOf(written, reading.format, periods.runs[run] ?? [0, 0], reading))
        return { start, end: start + written.length }
    }
    return undefined
  }
  // A whole date that every run repeats is no year or month with something after it.
  const isRepeated = runs.every((run, at) => run.includes(cut(text, date), from[at]))
  const isKnown = isRepeated && date.readings.some(isWhole)
  const readings = date.readings.filter(({ end }) => !isKnown || end === date.end)
  const fitting = readings.flatMap((reading) => {
    const spans = runs.flatMap((_, run) => spanIn(run, reading) ?? [])
    return spans.length === runs.length ? { ...reading, spans } : []
  })
  const longest = fitting.filter(({ end }) => end === fitting[0]?.end)
  const hasMoved = ({ spans, ...span }: (typeof fitting)[number]): boolean =>
    spans.some((own, run) => cut(runs[run] ?? '', own) !== cut(text, span))
  const best = longest.find((reading) => hasMoved(reading) || isLikelyToMove(reading, date))
  if (!best) return undefined
  const offset = writeOffset(best)
  const formats = new Set(longest.filter((reading) => writeOffset(reading) === offset).map(({ format }) => format))
  return { pattern: `{date${offset} ${[...formats].join('|')}}`, end: best.end, spans: best.spans }
}
