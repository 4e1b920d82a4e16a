/** Answers that are the same in all of Learn's runs, or only grow in them, and that are another way next month. */
import { expect, test } from 'vitest'
import { DAY, learnOneStep } from './one-step'

const DUE = Date.UTC(2031, 4, 26, 17)
const OPENED = Date.UTC(2031, 4, 11, 6)
const LATER = [1, 5, 11, 33, 400]
const daysLeft = (now) => (DUE - now) / DAY
const daysOpen = (now) => Math.floor((now - OPENED) / DAY)

test.for([
  ['days_left', (now) => Math.ceil(daysLeft(now)), (count) => ({ days_left: count })],
  ['a count that stops at 0', (now) => Math.max(0, Math.floor(daysLeft(now))), (count) => ({ remainingDays: count })],
  ['a count below 0', (now) => Math.round(daysLeft(now)) - 20, (count) => ({ days_until_due: count })],
  ['days left in words', (now) => Math.max(0, Math.ceil(daysLeft(now))), (count) => `Trial: ${count} days left.`],
  ['a due date in words', (now) => Math.ceil(daysLeft(now)), (count) => `Invoice 7 is due in ${count} days`],
  ['days ago', daysOpen, (count) => `Opened ${count} days ago by Ann`],
  ['an age of 0 days', (now) => daysOpen(now) - 3, (count) => ({ age_days: count })],
])('%s follows the calendar, and is still compared', ([, countAt, say]) => {
  for (const waitMs of [5000, 2 * DAY]) {
    const { passes, why, learnedAt } = learnOneStep((now) => say(countAt(now)), { waitMs })
    for (const time of LATER.map((days) => learnedAt + days * DAY + 3_720_000))
      expect(passes(say(countAt(time)), time), `${countAt(time)} under ${why}`).toBe(true)
    const count = countAt(learnedAt)
    expect([passes(say(count + 5)), passes(say(count - 5))], why).toEqual([false, false])
  }
})

test('a count of days that has jumped since the session is a change', () => {
  const counts = [12, 30, 30, 30]
  expect(learnOneStep(() => ({ days_left: counts.shift() })).rules).toEqual([])
})

test.for(['Opened 3 days ago', 'Trial: 12 days left', 'It expires in 5 hours', { weeks_left: 3 }])(
  'Learn says that %j may run out, or be put in other words',
  (answer) => {
    expect(learnOneStep(() => answer).warnings).toHaveLength(1)
  },
)

test.for(['Ships in 3 days', { retention_days: 30 }, { days_to_keep: 7 }, { items_left: 4 }, { age: 34 }])(
  '%j gets no rule',
  (answer) => {
    expect(learnOneStep(() => answer).rules).toEqual([])
  },
)

test.for([
  ['in seconds', (now) => Math.floor(now / DAY) * 86_400],
  ['here, in milliseconds', (now) => new Date(now).setHours(0, 0, 0, 0)],
  ['a week on', (now) => (Math.floor(now / DAY) + 7) * 86_400],
])('the start of a day as a Unix time, %s, follows the calendar', ([, startAt]) => {
  for (const say of [(start) => ({ start }), (start) => `Window from ${start} on`]) {
    const { passes, why, learnedAt } = learnOneStep((now) => say(startAt(now)))
    const later = learnedAt + 33 * DAY
    const answers = [later, later - DAY, later + DAY].map((time) => say(startAt(time)))
    expect(
      answers.map((answer) => passes(answer, later)),
      why,
    ).toEqual([true, false, false])
  }
})

test('Learn says that an object which gains keys fails once it drops some', () => {
  const jobs = { job_10: 'done' }
  let id = 10
  const { warnings } = learnOneStep(() => ({ jobs: Object.assign(jobs, { [`job_${++id}`]: 'queued' }) }))
  expect(warnings).toEqual([expect.stringMatching(/gains keys.*drops/)])
})

const LINES = {
  bare: (notes) => notes.map(({ id, title }) => `${title} #${id}`).join(', '),
  'after a count': (notes) => `${notes.length} notes: ${notes.map(({ id, title }) => `${title} #${id}`).join(', ')}.`,
  'among other lines': (notes) =>
    `Board A, open\nNotes: ${notes.map(({ id, title }) => `${title} (id ${id}, open)`).join(',')}\nEnd`,
}

test.for(
  Object.keys(LINES).flatMap((form) => [true, false].flatMap((end) => [5, 99].map((size) => [form, end, size]))),
)(
  'a list on one line, %s, newest first: %s, the latest %i: holds as it fills, and is still sharp',
  ([form, isNewestFirst, size]) => {
    const notes = ['VPN', 'Roof'].map((title, at) => ({ id: 92 - at, title }))
    const show = (page) => LINES[form](isNewestFirst ? page : page.toReversed())
    const call = () => {
      notes.unshift({ id: notes[0].id + 1, title: 'Milk' })
      return show(notes.slice(0, size))
    }
    const { passes, why } = learnOneStep(call)
    for (let run = 0; run < 8; run++) expect(passes(call()), why).toBe(true)
    const [own, ...others] = notes.slice(0, size)
    expect([passes(show([{ ...own, title: 'Mlik' }, ...others])), passes(show([own]))], why).toEqual([false, false])
  },
)

test.for([
  ['ids', (count) => ({ id: `N-${97 + count}`, title: 'Milk' })],
  ['times', (count) => ({ id: 1000 + ((count * 617) % 1009), at: new Date(OPENED + count * DAY).toJSON() })],
])('a list that was always in the order of its %s may not turn round', ([key, noteAt]) => {
  const notes = [0, 1, 2].map(noteAt)
  const call = () => {
    notes.push(noteAt(notes.length))
    return { notes: notes.slice(-4) }
  }
  const { judge, passes, why } = learnOneStep(call)
  for (let run = 0; run < 4; run++) call()
  const page = call().notes
  expect([passes({ notes: page }), passes({ notes: page.toReversed() })], why).toEqual([true, false])
  expect(JSON.stringify(judge({ notes: page.toReversed() }))).toContain(
    `expects rising ${key}, and most run the other way`,
  )
})

const asTable = (rows) =>
  ['| ID | Name | By |', ...rows.map(({ id, name, by }) => `| ${id} | ${name} | ${by} |`)].join('\n')

test.for([
  ['JSON', (items) => ({ items }), (row) => ({ ...row, password: 'hunter2' })],
  [
    'JSON, inside a member',
    (rows) => ({ items: rows.map(({ by, more, ...row }) => ({ ...row, by: { by, more } })) }),
    (row) => ({ ...row, more: 1 }),
  ],
  ['a table', asTable, (row) => ({ ...row, name: 'None', by: 'None' })],
])('in %s, the new rows of others may not be damaged, repeated or turned round', ([, say, damage]) => {
  let id = 140
  const page = () => {
    id += 3
    const nameOf = (own) => (own % 3 === 2 ? 'Widget' : ['Bolt', 'Nut', 'Hinge', 'Washer', 'Pin'][own % 5])
    return [0, 1, 2, 3, 4].map((age) => ({ id: id - age, name: nameOf(id - age), by: 'bob' }))
  }
  const { passes, why } = learnOneStep(() => say(page()))
  page()
  const [own, ...others] = page()
  const pages = [others, others.map(damage), others.with(1, others[0]), others.toReversed()]
  expect(
    pages.map((rows) => passes(say([own, ...rows]))),
    why,
  ).toEqual([true, false, false, false])
})

test.for([
  [[8, 11, 13, 16, 19, 21], 7],
  [[143, 146, 146, 149, 155, 160], 100],
])('a total that rises unevenly, as %j, may not fall to %i', ([totals, low]) => {
  const { passes, why } = learnOneStep(() => ({ total: totals.shift() }), { runs: 5 })
  expect([passes({ total: 900 }), passes({ total: low })], why).toEqual([true, false])
})
