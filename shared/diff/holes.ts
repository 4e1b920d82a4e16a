/** The holes of a template: how each is written, what it matches, and what else its text must satisfy. */
import { UserError } from '../errors'
import { escapeRegExp } from '../regexp'
import { dateSource, isDateFormat, isDateOf, type Offset } from './dates'
import { CLOCK_SLACK_MS, DAY_MS, EPOCH, followsClock, MINUTE_MS, type Period, readTime, TIME } from './times'

/** What words are made of. Other scripts put no space between a word and a number. */
export const WORD_CHARACTER = String.raw`[\p{sc=Latin}\d]`
export const UUID = String.raw`[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}`

/** What a program prints where it has lost a value. */
const NOT_LOST = `(?!(?:undefined|null|NaN|None|nil)(?!${WORD_CHARACTER}))`

/** The pattern of each kind of hole. `times` says how often its character repeats. */
const HOLES = {
  integer: (times: string) => String.raw`\d${times}`,
  number: () => String.raw`-?\d+(?:\.\d+)?(?:[eE][+\-]?\d+)?`,
  amount: () => String.raw`-?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?`,
  hex: (times: string) => String.raw`[\da-fA-F]${times}`,
  id: (times: string) => String.raw`${NOT_LOST}[A-Za-z\d]${times}`,
  token: (times: string) => String.raw`${NOT_LOST}[\w+\/=.~\-]${times}(?<!\.)`,
  uuid: () => `(?!0{8}-0{4})${UUID}`,
  word: (times: string) => String.raw`${NOT_LOST}[\p{L}\p{N}]${times}`,
  nonspace: (times: string) => String.raw`${NOT_LOST}\S${times}`,
  either: (_: string, choices: string[]) =>
    choices
      .toSorted((a, b) => b.length - a.length)
      .map(escapeRegExp)
      .join('|'),
  now: () => `${TIME}|${EPOCH}`,
  time: () => TIME,
  date: (_: string, formats: string[]) => formats.map(dateSource).join('|'),
  days: () => String.raw`-?\d+`,
  text: (times: string) => `${NOT_LOST}.${times}?`,
  lines: () => '[^]*?',
}

export type HoleType = keyof typeof HOLES

/** Both ends belong to it. */
export interface Range {
  least?: number
  most?: number
}

export interface Hole extends Offset {
  type: HoleType
  /** As it stands in the template, with its braces. */
  written: string
  /** The source of a regex for it, with no groups. */
  source: string
  range?: Range
  /** The formats of a `date`, or the texts of an `either`. */
  choices: string[]
  /** The day that `days` counts to or from, as in `to 2031-05-26`. */
  anchor?: string
}

const UNITS = { d: DAY_MS, h: 60 * MINUTE_MS, m: MINUTE_MS }
const HOLE = /^\{([a-z]+)(?::(\d{1,5})(?:-(\d{1,5}))?|([+-]\d{1,9})(mo|[dhm]))?(?: ([^]+))?\}$/
const BOUND = String.raw`-?\d+(?:\.\d+)?(?:e[+-]?\d+)?`
const RANGE = new RegExp(String.raw`^(${BOUND})?\.\.(${BOUND})?$`)
const ANCHOR = /^(to|since) (\d{4}-\d\d-\d\d)$/
const NUMBERS = ['integer', 'number', 'amount']

function rangeIn(written: string, argument: string): Range {
  const [isRange, least, most] = RANGE.exec(argument) ?? []
  if (!isRange || Number(least) > Number(most))
    throw new UserError(
      `${written} has no range. Write the least and the most, such as {number 0.5..2} or {integer 1..}.`,
    )
  return { least: least === undefined ? undefined : Number(least), most: most === undefined ? undefined : Number(most) }
}

export function readHole(written: string): Hole {
  const [, name = '', least, most = least, amount, unit, argument] = HOLE.exec(written) ?? []
  const isNumber = NUMBERS.includes(name)
  const hasChoices = name === 'date' || name === 'either'
  const isOffsetWrong = amount !== undefined && name !== 'date' && (name !== 'now' || unit === 'mo')
  const isArgumentWrong = argument !== undefined && !isNumber && !hasChoices && name !== 'days'
  if (!Object.hasOwn(HOLES, name) || isOffsetWrong || isArgumentWrong || Number(least) > Number(most)) {
    const known = Object.keys(HOLES).map((type) => `{${type}}`)
    throw new UserError(`${written} is no hole. There are ${known.join(', ')}. Write a plain { as {{.`)
  }
  const choices = hasChoices ? (argument ?? '').split('|') : []
  if (name === 'date' && !choices.every(isDateFormat))
    throw new UserError(`${written} needs a format, such as {date YYYYMMDD}. Put other letters in brackets: [W]W.`)
  if (name === 'either' && choices.length < 2)
    throw new UserError(`${written} needs two texts or more, such as {either item|items}.`)
  if (name === 'days' && Number.isNaN(Date.parse(ANCHOR.exec(argument ?? '')?.[2] ?? '')))
    throw new UserError(`${written} needs a date, such as {days to 2031-05-26} or {days since 2031-05-26}.`)
  const type = name as HoleType
  return {
    type,
    written,
    source: HOLES[type](least ? `{${least},${most}}` : '+', choices),
    offsetMs: amount && unit !== 'mo' ? Number(amount) * UNITS[unit as keyof typeof UNITS] : 0,
    offsetMonths: unit === 'mo' ? Number(amount) : undefined,
    range: isNumber && argument !== undefined ? rangeIn(written, argument) : undefined,
    choices,
    anchor: name === 'days' ? argument : undefined,
  }
}

/** Such as `+30d`. No offset is written as nothing. */
export function writeOffset({ offsetMs, offsetMonths }: Offset): string {
  const [unit, ms] = Object.entries(UNITS).find(([, size]) => offsetMs % size === 0) ?? ['m', MINUTE_MS]
  const amount = offsetMonths || Math.round(offsetMs / ms)
  return amount === 0 ? '' : `${amount > 0 ? '+' : ''}${amount}${offsetMonths ? 'mo' : unit}`
}

export const nowHole = (offsetMs: number): string => `{now${writeOffset({ offsetMs })}}`

export const writeRange = ({ least, most }: Range): string => `${least ?? ''}..${most ?? ''}`

/** The value of a number that may have commas between its thousands. */
export const amountOf = (text: string): number => Number(text.replaceAll(',', ''))

export const isInRange = (value: number, { least = -Infinity, most = Infinity }: Range): boolean =>
  value >= least && value <= most

/** Servers round a count of days in different ways, so it may be one off. A count down may stop at 0. */
function isCountOfDays(count: number, anchor: string, [from, to]: Period): boolean {
  const [, direction, date = ''] = ANCHOR.exec(anchor) ?? []
  const daysUntil = (instant: number): number => Date.parse(date) / DAY_MS - Math.floor(instant / DAY_MS)
  const range = { least: daysUntil(to) - 1, most: daysUntil(from) + 1 }
  return direction === 'since' ? isInRange(-count, range) : isInRange(count, range) || (count === 0 && range.most < 0)
}

/** Whether a text that a hole has matched is also in its range, or follows the clock. With no period, any time does. */
export function fitsHole(hole: Hole, text: string, period: Period | undefined): boolean {
  if (hole.range) return isInRange(amountOf(text), hole.range)
  if (!period) return true
  if (hole.anchor) return isCountOfDays(Number(text), hole.anchor, period)
  if (hole.type === 'date') return hole.choices.some((format) => isDateOf(text, format, period, hole))
  const time = hole.type === 'now' ? readTime(text) : undefined
  return !time || followsClock(time, period, hole.offsetMs, CLOCK_SLACK_MS)
}
