import { expect, test } from 'vitest'
import { DAY, learnOneStep } from './one-step'
import { strftime } from './stateful/clock'

const inEnglish = (options) => (time) => new Date(time).toLocaleDateString('en-US', { ...options, timeZone: 'UTC' })
const dayOfYear = (time) => Math.floor((time - Date.UTC(new Date(time).getUTCFullYear(), 0, 0)) / DAY)

function isoWeek(time) {
  const thursday = time + (3 - ((new Date(time).getUTCDay() + 6) % 7)) * DAY
  return `${strftime('%Y', thursday)}-W${String(Math.ceil(dayOfYear(thursday) / 7)).padStart(2, '0')}`
}

const FORMATS = [
  ...'%Y%m%d %y%m%d %d%m%Y %m%d%y %Y-%m %Y%m %y%m %Y %Y-%m-%d %Y.%m.%d %Y_%m_%d %Y/%m/%d %Y/%m %d%b%Y %d%b%y'.split(
    ' ',
  ),
  ...'%d-%b-%Y %d/%m/%Y %-m/%-d/%y %d.%m.%y %Y%m%d-%H%M %Y%m%dT%H%M%SZ %Y%m%d%H%M%S %Y年%-m月%-d日'.split(' '),
  ...['%b %-d', '%-d %B', '%B %Y', '%B %-d, %Y'],
]
const SPELLINGS = {
  ...Object.fromEntries(FORMATS.map((format) => [format, (time) => strftime(format, time)])),
  'a day of the year': (time) => `${strftime('%Y', time)}/${String(dayOfYear(time)).padStart(3, '0')}`,
  'a week': isoWeek,
  'a quarter': (time) => `${strftime('%Y', time)}-Q${Math.ceil(strftime('%m', time) / 3)}`,
  'a weekday': inEnglish({ weekday: 'long', month: 'long', day: 'numeric' }),
  capitals: (time) => strftime('%d%b%Y', time).toUpperCase(),
}
/** On the first, day and month are the same. On the second, nothing shows whether they are padded. */
const DAYS = [Date.UTC(2027, 0, 1, 7, 6, 20), Date.UTC(2031, 10, 12, 15, 30, 5), Date.UTC(2028, 4, 29, 11)]

test.for(Object.keys(SPELLINGS))('a date spelt as %s holds later, in an id and in a sentence', (name) => {
  const spell = SPELLINGS[name]
  let count = 97
  const tools = [(time) => ({ id: `INV-${spell(time)}-${count++}` }), (time) => `Report for ${spell(time)} is ready.`]
  for (const [at, recordedAt] of DAYS.entries()) {
    for (const tool of tools) {
      const { passes, why, learnedAt } = learnOneStep(tool, { recordedAt, waitMs: at === 2 ? 400 * DAY : 5000 })
      for (const time of [1, 33, 70, 400].map((days) => learnedAt + days * DAY + 3_720_000))
        expect(passes(tool(time), time), `${JSON.stringify(tool(time))} under ${why}`).toBe(true)
      const wrong = tool(learnedAt + 1234 * DAY)
      expect(passes(wrong), `${JSON.stringify(wrong)} under ${why}`).toBe(false)
    }
  }
})

const nextMonth = (time) => new Date(time).setUTCMonth(new Date(time).getUTCMonth() + 1)

test.for([
  ['%Y-%m-%d', (time) => time + 14 * DAY],
  ['%Y-%m-%dT00:00:00Z', (time) => time + 30 * DAY],
  ['%d.%m.%Y %H:%M', (time) => time + 30 * DAY],
  ['%b %-d', (time) => time + 3 * DAY],
  ['%d/%m/%Y', (time) => time - 7 * DAY],
  ['%Y%m%d', nextMonth],
])('a due date as %s keeps its distance from the run (%#)', ([format, dueAt]) => {
  const say = (time) => `Due ${strftime(format, time)}.`
  const { passes, why, learnedAt } = learnOneStep((time) => say(dueAt(time)))
  const later = learnedAt + 33 * DAY
  expect([passes(say(dueAt(later)), later), passes(say(dueAt(later) + DAY), later)], why).toEqual([true, false])
})

test.for(['2019-05-14', '14 May 2019', '20351231', 'Jan 3, 2031', '2031-05-20', 'v2031', 'INV-2031-0007'])(
  'the fixed date in "%s" passes later as it is, and not as another',
  (text) => {
    const { passes, why, learnedAt } = learnOneStep(() => `Since ${text}`)
    const later = learnedAt + 400 * DAY
    const other = text.replace(/\d(?=\D*$)/, (digit) => (Number(digit) + 3) % 10)
    expect([passes(`Since ${text}`, later), passes(`Since ${other}`, later)], why).toEqual([true, false])
  },
)

test('a date in parts follows the run by the keys of its parts', () => {
  const tool = (time) =>
    Object.fromEntries(['year', 'month', 'day'].map((key, at) => [key, +strftime(`%${'Ymd'[at]}`, time)]))
  const { passes, why, learnedAt } = learnOneStep(tool)
  const later = learnedAt + 400 * DAY
  expect([passes(tool(later), later), passes(tool(later + DAY), later)], why).toEqual([true, false])
})

const base32 = (time) =>
  [...time.toString(32).padStart(10, '0')]
    .map((digit) => '0123456789ABCDEFGHJKMNPQRSTVWXYZ'[parseInt(digit, 32)])
    .join('')
const tailOf = (time, length) => (BigInt(time) ** 7n).toString(16).slice(20, 20 + length)

test.for([
  ['ULID', (time) => base32(time) + tailOf(time, 16).toUpperCase()],
  ['ObjectId', (time) => Math.floor(time / 1000).toString(16) + tailOf(time, 16)],
  ['snowflake', (time) => String((BigInt(time) - 1_420_070_400_000n) << 22n)],
  ['clock in base 36', (time) => `${time.toString(36)}-${tailOf(time, 6)}`],
])('a %s holds for years, and not when it is cut short', ([, idAt]) => {
  const { passes, why, learnedAt } = learnOneStep((time) => ({ id: idAt(time) }))
  const later = learnedAt + 900 * DAY
  expect([passes({ id: idAt(later) }, later), passes({ id: idAt(later).slice(0, 8) }, later)], why).toEqual([
    true,
    false,
  ])
})
