/**
 * The ways to change one thing in an answer. What is stable is decided here, without the rules: it is the same in the
 * session and in the run, and is no part of a date of these days or of a time of day that goes with none.
 */

const isJsonText = (key, value) => key === 'text' && typeof value === 'string' && /^[{[]\s*["{]/.test(value)
export const opened = (json) => JSON.parse(json, (key, value) => (isJsonText(key, value) ? JSON.parse(value) : value))
export const closed = (result) =>
  JSON.stringify(result, (key, value) =>
    key === 'text' && typeof value === 'object' && value ? JSON.stringify(value) : value,
  )

const YEAR = new Date().getFullYear()
const THESE_DAYS = new RegExp(
  String.raw`(?:${YEAR}|${YEAR + 1})-\d\d-\d\dT\S+|\w{3} \w{3} \d\d ${YEAR} [^\n]*|\d\d?:\d\d:\d\d\s[AP]M`,
  'g',
)
const words = (text) => text.replace(THESE_DAYS, (time) => '\0'.repeat(time.length)).split(/(\s+)/)

function* textMutations(text, recorded) {
  const [own, olds] = [words(text), words(recorded)]
  let start = 0
  for (const [at, word] of own.entries()) {
    const put = (other) => text.slice(0, start) + other + text.slice(start + word.length)
    if (word === olds[at] && /^[^\0]*\w[^\0]*$/.test(word)) {
      if (/\d/.test(word)) yield ['digit', put(word.replace(/\d(?=\D*$)/, (digit) => (+digit + 1) % 10))]
      if (/^\d{4}-\d\d-\d\d/.test(word)) yield ['date', put(`1970-01-01${word.slice(10)}`)]
      if (/[a-z]/i.test(word)) yield ['word', put(word.replace(/[a-z]+/i, 'zebra'))]
      yield ['word', put('')]
    }
    start += word.length
  }
  yield ['word', `${text} (stale)`]
}

/** Each as its kind, the keys that lead to what is changed, the new value there, and the keys of where it must show. */
export function* mutations(value, recorded, at = []) {
  const isSame = JSON.stringify(value) === JSON.stringify(recorded)
  if (at.length > 0) yield ['type', at, value === null ? 0 : null]
  if (typeof value === 'string') for (const [kind, text] of textMutations(value, recorded)) yield [kind, at, text]
  else if (typeof value === 'number')
    yield* [['type', at, String(value)], ...(isSame ? [['digit', at, value + 1]] : [])]
  else if (typeof value === 'boolean') yield ['word', at, !value]
  else if (Array.isArray(value)) {
    yield ['list item', at, [...value, 'extra']]
    if (value.length > 0) yield ['list item', at, value.slice(1)]
    if (JSON.stringify(value) !== JSON.stringify(value.toReversed())) yield ['list order', at, value.toReversed()]
    for (const [index, item] of value.entries()) yield* mutations(item, recorded[index], [...at, index])
  } else if (value) {
    yield ['key', [...at, 'extra'], 1]
    if (at.length === 0) yield ['isError', ['isError'], !value.isError]
    for (const [key, item] of Object.entries(value)) {
      yield ['key', [...at, key], undefined]
      yield* mutations(item, recorded[key], [...at, key])
    }
  }
}

export const withValue = (value, [key, ...rest], next) =>
  key === undefined
    ? next
    : Object.assign(Array.isArray(value) ? [...value] : { ...value }, { [key]: withValue(value[key], rest, next) })

/** Whether a change leaves all but a secret as it was. A test that holds no secret cannot know what that was. */
export function isInSecret(was, next, secrets) {
  if (typeof was !== typeof next || !/string|number/.test(typeof was) || next === '') return false
  const [text, changed] = [String(was), String(next)]
  return secrets.some((secret) => {
    const start = text.indexOf(secret)
    const tail = text.slice(start + secret.length)
    const isFramed = start !== -1 && changed.startsWith(text.slice(0, start)) && changed.endsWith(tail)
    const middle = changed.slice(start, changed.length - tail.length)
    return isFramed && middle !== '' && middle.split(' ').length === secret.split(' ').length
  })
}

/** What goes wrong with secrets. `shape` loses the form of one, and `agreement` changes one of its several places. */
export function* secretMutations(value, { fresh, repeated }, at = []) {
  if (value && typeof value === 'object') {
    for (const [key, item] of Object.entries(value))
      yield* secretMutations(item, { fresh, repeated }, [...at, Array.isArray(value) ? Number(key) : key])
  }
  if (typeof value !== 'string') return
  for (const secret of fresh.filter((one) => value.includes(one))) {
    for (const other of ['Error: signing key missing', secret.slice(0, -9), `${secret.slice(0, -1)}z`])
      yield ['shape', at, value.replace(secret, other)]
  }
  for (const secret of repeated.filter((one) => value.includes(one)))
    yield ['agreement', at, value.replace(secret, secret.slice(0, -1) + (secret.endsWith('1') ? '2' : '1'))]
}
