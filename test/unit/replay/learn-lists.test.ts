import { expect, test } from 'vitest'
import { learnOneStep } from './one-step'

const OTHERS = ['Roof review', 'A long note on the lobby screen', 'VPN']

function table(notes) {
  const rows = [['ID', 'Title'], ...notes.map(({ id, title }) => [String(id), title])]
  const [left, right] = [0, 1].map((column) => Math.max(...rows.map((row) => row[column].length)))
  const [head, ...body] = rows.map(([id, title]) => `| ${id.padStart(left)} | ${title.padEnd(right)} |`)
  const rule = `+${'-'.repeat(left + 2)}+${'-'.repeat(right + 2)}+`
  return [rule, head, rule, ...body, rule, `${notes.length} rows`].join('\n')
}

const FORMS = {
  JSON: (notes) => ({ notes }),
  'a padded table': table,
  bullets: (notes) => `${notes.length} notes:\n${notes.map(({ id, title }) => `- ${title} (#${id})`).join('\n')}\n`,
  'numbered lines': (notes) => notes.map(({ id, title }, at) => `${at + 1}. ${title} [n${id}]`).join('\n'),
  paragraphs: (notes) => ['Notes', ...notes.map(({ id, title }) => `Id: ${id}\nTitle: ${title}`), 'End'].join('\n\n'),
  'two lines each': (notes) => ['Notes:', ...notes.map(({ id, title }) => `#${id}\n  ${title}`)].join('\n'),
}

/** Each call adds a note, and gives the latest ones. `change` is given them with the newest first. */
function notebook(form, isNewestFirst, size) {
  const notes = OTHERS.map((title, at) => ({ id: 92 - at, title }))
  const add = (title) => notes.unshift({ id: notes[0].id + 1, title })
  const show = (change = (page) => page) => {
    const page = change(notes.slice(0, size))
    return FORMS[form](isNewestFirst ? page : page.toReversed())
  }
  const call = () => {
    add('Milk')
    return show()
  }
  return { add, show, call }
}

const CHANGES = {
  'own record is wrong': ([own, ...rest]) => [{ ...own, title: 'Mlik' }, ...rest],
  'own record is missing': ([, ...rest]) => rest,
  'the list is empty': () => [],
  'an item has lost a value': ([own, next, ...rest]) => [own, { ...next, title: undefined }, ...rest],
}

const CASES = Object.keys(FORMS).flatMap((form) =>
  [true, false].flatMap((isFirst) => [3, 5, 12, 999].map((size) => [form, isFirst, size])),
)

test.for(CASES)(
  '%s, newest first: %s, the latest %i: holds as it fills, and is still sharp',
  ([form, isFirst, size]) => {
    const { add, show, call } = notebook(form, isFirst, size)
    const { passes, why } = learnOneStep(call)
    for (let run = 0; run < 12; run++) {
      if (run % 5 === 4) add('Somebody else has written a much longer title')
      const answer = call()
      expect(passes(answer), `${JSON.stringify(answer)} under ${why}`).toBe(true)
    }
    add('Not ours')
    call()
    for (const [name, change] of Object.entries(CHANGES)) {
      const answer = show((page) =>
        change(page).map((note) => (form === 'JSON' ? note : { ...note, title: String(note.title) })),
      )
      expect(passes(answer), `${name}: ${JSON.stringify(answer)} under ${why}`).toBe(false)
    }
  },
)

test.for(Object.keys(FORMS))('in %s, the records of others are compared while they are there', (form) => {
  const { show, call } = notebook(form, true, 999)
  const { passes, why } = learnOneStep(call)
  const changes = [
    (page) => page.map((note) => (note.id === 91 ? { ...note, title: 'Other' } : note)),
    (page) => page.filter(({ id }) => id !== 91),
    (page) => [...page.slice(0, -2), ...page.slice(-2).reverse()],
  ]
  expect(
    changes.map((change) => passes(show(change))),
    why,
  ).toEqual([false, false, false])
})

test('a page that was seen full keeps its size, and nothing drops out before the limit of the request', () => {
  const notes = (first, count) => ({
    notes: Array.from({ length: count }, (_, at) => ({ id: first - at, title: 'Milk' })),
  })
  let id = 50
  const full = learnOneStep(() => notes(id++, 3))
  expect(
    [2, 3, 4].map((count) => full.passes(notes(60, count))),
    full.why,
  ).toEqual([false, true, false])
  id = 3
  const open = learnOneStep(() => notes(id, id++), { given: { limit: 20 } })
  expect(
    [notes(9, 9), notes(9, 8), notes(30, 20)].map((answer) => open.passes(answer)),
    open.why,
  ).toEqual([true, false, true])
})

test('a table whose column widens with an id keeps its rules', () => {
  let id = 95
  const { passes, why } = learnOneStep(() => table([{ id: id++, title: 'Milk' }]))
  expect(
    ['Milk', 'Mlik'].map((title) => passes(table([{ id: 1000, title }]))),
    why,
  ).toEqual([true, false])
})

test.for([
  ['JSON', (notes, more) => ({ notes, meta: { has_more: more > 0, next_cursor: more > 0 ? `c${more}` : undefined } })],
  ['text', (notes, more) => FORMS.paragraphs(notes) + (more > 0 ? `\n…and ${more} more` : '')],
])('a list in %s may tell of a next page once it is full', ([, say]) => {
  const notes = []
  const call = () => {
    notes.unshift({ id: notes.length + 1, title: 'Milk' })
    return say(notes.slice(0, 6), notes.length - 6)
  }
  const { passes, why } = learnOneStep(call)
  expect(
    Array.from({ length: 5 }, () => passes(call())),
    why,
  ).not.toContain(false)
})

test.for(['a padded table', 'bullets', 'paragraphs'])('"No notes" may become %s, and nothing else', (form) => {
  const notes = []
  const call = () => {
    const answer = notes.length > 0 ? FORMS[form](notes) : 'No notes found.'
    notes.push({ id: notes.length + 7, title: 'Milk' })
    return answer
  }
  const { passes, why } = learnOneStep(call)
  const answers = [call(), call(), 'No notes found.', 'The database is down.\nTry\nagain\nin\na\nlittle\nwhile.']
  expect(
    answers.map((answer) => passes(answer)),
    why,
  ).toEqual([true, true, true, false])
})
