/** Formats of dates, such as `YYYYMMDD` or `D MMM`, and whether a text is the day of a run in one. */
import { escapeRegExp } from '../regexp'
import { CLOCK_SLACK_MS, DAY_MS, MINUTE_MS, type Period } from './times'

export const MONTH_NAMES =
  'january february march april may june july august september october november december'.split(' ')
const DAY_NAMES = 'sunday monday tuesday wednesday thursday friday saturday'.split(' ')

/** How far a date is ahead of the clock. */
export interface Offset {
  offsetMs: number
  offsetMonths?: number
}

interface Field {
  source: string
  /** How the field may be written for a date, whose UTC fields are those of the calendar. In small letters. */
  spellings(date: Date): string[]
}

const padded = (value: number, length = 2): string => String(value).padStart(length, '0')
const dayOfYear = (date: Date): number => Math.floor((+date - Date.UTC(date.getUTCFullYear(), 0, 0)) / DAY_MS)
/** An ISO week belongs to the year of its Thursday. */
const thursdayOf = (date: Date): Date => new Date(+date + (3 - ((date.getUTCDay() + 6) % 7)) * DAY_MS)

/** Programs count weeks as ISO does, from the first of January, or from the year's first Sunday or Monday. */
function weeksOf(date: Date): number[] {
  const day = dayOfYear(date)
  const weekday = date.getUTCDay()
  const sinceSunday = Math.floor((day + 6 - weekday) / 7)
  const sinceMonday = Math.floor((day + 6 - ((weekday + 6) % 7)) / 7)
  const withPartWeek = Math.ceil((day + 6 - weekday) / 7)
  return [Math.ceil(dayOfYear(thursdayOf(date)) / 7), Math.ceil(day / 7), sinceSunday, sinceMonday, withPartWeek]
}

/** When a day begins in UTC and here, in milliseconds since 1970. */
function startsOf(date: Date): number[] {
  const day = [date.getUTCFullYear(), date.getUTCMonth(), date.getUTCDate()] as const
  return [Date.UTC(...day), new Date(...day).getTime()]
}

const digits = (length: number, valuesOf: (date: Date) => number[]): Field => ({
  source: String.raw`\d{${length}}`,
  spellings: (date) => valuesOf(date).map((value) => padded(value, length)),
})
const paddedOrNot = (valuesOf: (date: Date) => number[]): Field => ({
  source: String.raw`\d\d?`,
  spellings: (date) => valuesOf(date).flatMap((value) => [padded(value), String(value)]),
})
const named = (names: string[], indexOf: (date: Date) => number, length?: number): Field => ({
  source: `(?:${names.map((name) => anyCase(name.slice(0, length))).join('|')})`,
  spellings: (date) => [names[indexOf(date)]?.slice(0, length) ?? ''],
})
const anyCase = (name: string): string => `${name}|${name.toUpperCase()}|${name[0]?.toUpperCase()}${name.slice(1)}`

export const FIELDS = {
  YYYY: digits(4, (date) => [date.getUTCFullYear()]),
  GGGG: digits(4, (date) => [thursdayOf(date).getUTCFullYear(), date.getUTCFullYear()]),
  YY: digits(2, (date) => [date.getUTCFullYear() % 100]),
  MMMM: named(MONTH_NAMES, (date) => date.getUTCMonth()),
  MMM: named(MONTH_NAMES, (date) => date.getUTCMonth(), 3),
  MM: digits(2, (date) => [date.getUTCMonth() + 1]),
  M: paddedOrNot((date) => [date.getUTCMonth() + 1]),
  DDD: digits(3, (date) => [dayOfYear(date)]),
  DD: digits(2, (date) => [date.getUTCDate()]),
  Do: {
    source: String.raw`\d\d?(?:st|nd|rd|th)`,
    spellings: (date) => ['st', 'nd', 'rd', 'th'].map((ending) => `${date.getUTCDate()}${ending}`),
  },
  D: paddedOrNot((date) => [date.getUTCDate()]),
  W: paddedOrNot(weeksOf),
  Q: digits(1, (date) => [Math.floor(date.getUTCMonth() / 3) + 1]),
  dddd: named(DAY_NAMES, (date) => date.getUTCDay()),
  ddd: named(DAY_NAMES, (date) => date.getUTCDay(), 3),
  HH: digits(2, (date) => [date.getUTCHours()]),
  mm: digits(2, (date) => [date.getUTCMinutes()]),
  ss: { source: String.raw`[0-5]\d`, spellings: () => Array.from({ length: 60 }, (_, second) => padded(second)) },
  X: digits(10, (date) => startsOf(date).map((start) => start / 1000)),
  x: digits(13, startsOf),
} satisfies Record<string, Field>

export type FieldName = keyof typeof FIELDS

const PARTS = new RegExp(String.raw`\[[^\]]*\]|${Object.keys(FIELDS).join('|')}|[^]`, 'gu')

function partsOf(format: string): Field[] {
  return (format.match(PARTS) ?? []).map((part): Field => {
    if (Object.hasOwn(FIELDS, part)) return FIELDS[part as FieldName]
    const text = part.length > 1 && part.startsWith('[') ? part.slice(1, -1) : part
    return { source: escapeRegExp(text), spellings: () => [text.toLowerCase()] }
  })
}

/** Letters that are no field go in brackets, so that a misspelt field is not taken for text. */
export function isDateFormat(format: string): boolean {
  const parts = format.match(PARTS) ?? []
  const isField = (part: string): boolean => Object.hasOwn(FIELDS, part)
  return parts.some(isField) && parts.every((part) => isField(part) || !/^[A-Za-z[]$/.test(part))
}

/** The source of a regex, with no groups, for any date in a format. */
export const dateSource = (format: string): string =>
  partsOf(format)
    .map(({ source }) => source)
    .join('')

/** An instant as the calendar has it in UTC and here, in the UTC fields of a date. */
export const calendarsAt = (instant: number): Date[] => [
  new Date(instant),
  new Date(instant - new Date(instant).getTimezoneOffset() * MINUTE_MS),
]

/** A month after 31 January is the end of February to some programs, and early March to others. */
function shifted(date: Date, { offsetMs, offsetMonths = 0 }: Offset): Date[] {
  const overflowing = new Date(+date + offsetMs)
  if (offsetMonths === 0) return [overflowing]
  overflowing.setUTCMonth(date.getUTCMonth() + offsetMonths)
  const surplusDays = overflowing.getUTCDate() === date.getUTCDate() ? 0 : overflowing.getUTCDate()
  return [overflowing, new Date(+overflowing - surplusDays * DAY_MS)]
}

/** The day of an instant, plus an offset, in a format. Names are in small letters. */
export function writeDate(format: string, instant: number, offset: Offset): string {
  const [date = new Date(instant)] = shifted(new Date(instant), offset)
  return partsOf(format)
    .map(
      ({ source, spellings }) =>
        spellings(date).find((own) => new RegExp(`^(?:${source})$`).test(own)) ?? source.replaceAll('\\', ''),
    )
    .join('')
}

function spells(text: string, [part, ...rest]: Field[], date: Date): boolean {
  if (!part) return text === ''
  return part.spellings(date).some((own) => text.startsWith(own) && spells(text.slice(own.length), rest, date))
}

/** Whether a text, less its offset, is a date of the period. */
export function isDateOf(text: string, format: string, [from, to]: Period, offset: Offset): boolean {
  const parts = partsOf(format)
  const small = text.toLowerCase()
  const isAt = (instant: number): boolean =>
    calendarsAt(instant).some((date) => shifted(date, offset).some((own) => spells(small, parts, own)))
  const stepMs = /HH|mm/.test(format) ? MINUTE_MS : DAY_MS
  const earliest = from - CLOCK_SLACK_MS
  for (let instant = to + CLOCK_SLACK_MS; instant > earliest; instant -= stepMs) if (isAt(instant)) return true
  return isAt(earliest)
}
