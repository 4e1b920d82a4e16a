/** The offsets and formats of `${now}`. All of them are in UTC. */
import { UserError } from '@shared/errors'

const MS_BY_UNIT: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 }
const MONTHS_BY_UNIT: Record<string, number> = { mo: 1, y: 12 }
const OFFSET = /([+-]) ?(\d{1,9}) ?(ms|mo|[smhdwy]) ?/g

/** Where each field of a pattern is in an ISO 8601 time. */
const FIELDS: Record<string, [start: number, end: number]> = {
  YYYY: [0, 4],
  YY: [2, 4],
  MM: [5, 7],
  DD: [8, 10],
  HH: [11, 13],
  mm: [14, 16],
  ss: [17, 19],
  SSS: [20, 23],
}
const FIELD = new RegExp(Object.keys(FIELDS).join('|'), 'g')

const FORMATS = new Map<string, (time: Date) => string>([
  ['iso', (time) => time.toISOString()],
  ['date', (time) => time.toISOString().slice(0, 10)],
  ['time', (time) => time.toISOString().slice(11, 19)],
  ['http', (time) => time.toUTCString()],
  ['unix', (time) => String(Math.floor(time.getTime() / 1000))],
  ['ms', (time) => String(time.getTime())],
])

export const isNumberFormat = (format: string | undefined): boolean => format === 'unix' || format === 'ms'

/** A month after 31 January is the last day of February. */
function addMonths(time: Date, months: number): void {
  const day = time.getUTCDate()
  time.setUTCMonth(time.getUTCMonth() + months)
  if (time.getUTCDate() !== day) time.setUTCDate(0)
}

function shifted(ms: number, offsets: string): Date {
  if (offsets.replace(OFFSET, '').trim() !== '')
    throw new UserError(`"${offsets}" is not an offset, such as +2h or -7d. The units are ms, s, m, h, d, w, mo and y.`)
  const time = new Date(ms)
  for (const [, sign, digits, unit = ''] of offsets.matchAll(OFFSET)) {
    const amount = Number(`${sign}${digits}`)
    if (MONTHS_BY_UNIT[unit]) addMonths(time, amount * MONTHS_BY_UNIT[unit])
    else time.setTime(time.getTime() + amount * (MS_BY_UNIT[unit] ?? 0))
  }
  const year = time.getUTCFullYear()
  if (!(year >= 0 && year <= 9999)) throw new UserError(`"${offsets}" leads outside the years 0 to 9999.`)
  return time
}

/** Throws a UserError for an offset or a format that means nothing. */
export function printTime(ms: number, offsets: string, format = 'iso'): string {
  const time = shifted(ms, offsets)
  const named = FORMATS.get(format)
  if (named) return named(time)
  const rest = format.replace(FIELD, '')
  if (rest === format || /[A-SU-Ya-z]/.test(rest))
    throw new UserError(
      `"${format}" is not a format of a time. Use ${[...FORMATS.keys()].join(', ')}, or a pattern of ${Object.keys(FIELDS).join(', ')}.`,
    )
  return format.replace(FIELD, (field) => time.toISOString().slice(...FIELDS[field]!))
}
