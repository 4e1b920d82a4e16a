/** Reads the dates and times in a server's text, to tell one that follows the clock from one that is fixed. */

const MONTHS = ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec']
const MONTH = `(?:${MONTHS.join('|')})[a-z]{0,6}`
const WEEKDAY = '(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6},? )?'
const OF_DAY = String.raw`\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s[AaPp][Mm])?`
const ZONE = String.raw`(?:Z|[+\-]\d\d:?\d\d| (?:UTC|GMT)(?:[+\-]\d{4})?(?: \([A-Za-z ]+ Time\))?| [+\-]\d{4})?`
const DATES = [
  String.raw`\d{4}[\-\/]\d\d[\-\/](?:[0-2]\d|3[01])`,
  String.raw`\d\d?\/\d\d?\/\d{4}|\d\d?\.\d\d?\.\d{4}`,
  String.raw`${WEEKDAY}(?:${MONTH} \d\d?,?|\d\d? ${MONTH}) \d{4}`,
]
const CTIME = String.raw`${WEEKDAY}${MONTH} {1,2}\d\d? ${OF_DAY}(?: [A-Z]{3,4})? \d{4}`

/** The source of a regex, with no groups, for a date, a time of day, or both. */
export const TIME = String.raw`(?<!\d)(?:${CTIME}|(?:${DATES.join('|')})(?:(?:T|,? (?:at )?)${OF_DAY}${ZONE})?|${OF_DAY}Z?)(?!\d)`
/** The source of a regex for seconds since 1970, or thousandths, millionths or billionths of them. */
export const EPOCH = String.raw`\d{10}(?:\d{3}){0,3}(?:\.\d+)?`

export const MINUTE_MS = 60_000
export const DAY_MS = 86_400_000
/** How far the server's clock may be from ours. */
export const CLOCK_SLACK_MS = 90_000

export interface Time {
  /** What it may mean. Without a zone it is UTC or local, and 1/2/2027 has two readings. */
  instants: number[]
  /** The smallest unit that the text gives. */
  unitMs: number
  hasDate: boolean
  hasZone: boolean
  /** The same for two times that are written in the same way. */
  format: string
}

/** When a run began, and when an answer in it came, in milliseconds since 1970. */
export type Period = [from: number, to: number]

const WHOLE_TIME = new RegExp(`^${TIME}$`)
const WHOLE_EPOCH = new RegExp(`^${EPOCH}$`)

export function readTime(text: string): Time | undefined {
  if (WHOLE_EPOCH.test(text)) {
    const digits = text.split('.')[0]?.length ?? 0
    const instant = Number(text) * 10 ** (13 - digits)
    return { instants: [instant], unitMs: 1000, hasDate: true, hasZone: true, format: `epoch ${digits}` }
  }
  if (!WHOLE_TIME.test(text)) return undefined
  const clock = /(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?(?:\s([ap])m)?/i.exec(text)
  const [written = '', hour = '0', minute = '0', second, half] = clock ?? []
  const ahead = text.slice(0, clock?.index)
  const behind = clock ? text.slice(clock.index + written.length) : ''
  const [zone, sign, zoneHours = '0', zoneMinutes = '0'] =
    /([+-])(\d\d):?(\d\d)/.exec(behind) ?? /Z$|UTC|GMT/.exec(behind) ?? []
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour)
  const shiftMs = (sign === '-' ? -1 : 1) * (Number(zoneHours) * 60 + Number(zoneMinutes)) * MINUTE_MS
  const instants = datesIn(ahead, behind).flatMap((date) => {
    const parts = [...date, hours, Number(minute), Number(second ?? 0)] as const
    return zone ? [Date.UTC(...parts) - shiftMs] : [Date.UTC(...parts), new Date(...parts).getTime()]
  })
  const coarseUnitMs = clock ? MINUTE_MS : DAY_MS
  const layout = ahead.replace(/[A-Z][a-z]+/g, 'a').replace(/ *\d+/g, '9')
  return {
    instants,
    unitMs: second ? 1000 : coarseUnitMs,
    hasDate: ahead !== '',
    hasZone: zone !== undefined,
    format: [layout, clock && 'minutes', second && 'seconds', half && 'half', zone && 'zone'].join(),
  }
}

/** Year, month from 0, and day. A time of day alone is put on today. */
function datesIn(ahead: string, behind: string): Array<[number, number, number]> {
  const today = new Date()
  if (ahead === '') return [[today.getFullYear(), today.getMonth(), today.getDate()]]
  const [a = 0, b = Number(behind.slice(-4)), c = 0] = ahead.match(/\d+/g)?.map(Number) ?? []
  const named = MONTHS.findIndex((month) => ahead.includes(month))
  if (named !== -1) return [[b, named, a]]
  if (a > 31) return [[a, b - 1, c]]
  return [
    [c, a - 1, b],
    [c, b - 1, a],
  ]
}

/** Whether a time, less its offset, falls in the period. */
export function followsClock(time: Time, [from, to]: Period, offsetMs: number, slackMs: number): boolean {
  const earliest = from - time.unitMs - slackMs
  return time.instants.some((instant) => {
    const since = instant - offsetMs - earliest
    const elapsed = time.hasDate ? since : ((since % DAY_MS) + DAY_MS) % DAY_MS
    return elapsed >= 0 && earliest + elapsed <= to + slackMs
  })
}
