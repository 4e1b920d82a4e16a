/** The kinds of id that servers give. */
import { strftime } from './clock'

const HEX = '0123456789abcdef'
const BASE32 = '0123456789ABCDEFGHJKMNPQRSTVWXYZ'
const BASE62 = `${BASE32}ILOUabcdefghijklmnopqrstuvwxyz`

const padded = (count, width) => String(count).padStart(width, '0')
const base32 = (number) => [...number.toString(32)].map((digit) => BASE32[parseInt(digit, 32)]).join('')

export const DATES_IN_IDS = ['%Y%m%d', '%Y-%m-%d', '%y%m%d', '%Y/%m', '%d%m%Y', '%d%b%y', '%Y.%m.%d', '%y%m']

/** Each is given the design of the kind of record, the table's count, the time and dice. */
export const IDS = {
  counter: ({ count }) => count,
  counterAsText: ({ count }) => String(count),
  prefixed: ({ prefix, count }) => `${prefix}-${count}`,
  padded: ({ prefix, count }) => `${prefix}${padded(count, 5)}`,
  dated: ({ prefix, dateInId, count, now }) => `${prefix}-${strftime(dateInId, now)}-${padded(count, 3)}`,
  uuid: ({ roll: { letters, pick } }) =>
    [8, 4].map((length) => letters(HEX, length)).join('-') +
    `-4${letters(HEX, 3)}-${pick('89ab')}${letters(HEX, 3)}-${letters(HEX, 12)}`,
  ulid: ({ now, roll }) => base32(now).padStart(10, '0') + roll.letters(BASE32, 16),
  shortHex: ({ roll }) => roll.letters(HEX, 7),
  shortCode: ({ roll }) => roll.letters(BASE32, 5),
  prefixedRandom: ({ prefix, roll }) => `${prefix.toLowerCase()}_${roll.letters(BASE62, 14)}`,
  randomNumber: ({ roll }) => roll.between(10_000, 99_999),
}

/** How an id is put into an argument, and how the server takes it out. */
export const ID_WRAPPERS = {
  plain: { wrap: (id) => id, unwrap: (value) => value },
  text: { wrap: (id) => String(id), unwrap: (value) => value },
  uri: { wrap: (id, noun) => `app://${noun}s/${id}`, unwrap: (value) => /^app:\/\/\w+\/(.+)$/.exec(value)?.[1] },
  sentence: { wrap: (id, noun) => `the ${noun} ${id}, please`, unwrap: (value) => /^the \w+ (.+), /.exec(value)?.[1] },
  list: { wrap: (id) => [id], unwrap: (value) => value },
  nested: { wrap: (id) => ({ equals: id }), unwrap: (value) => value?.equals },
  hash: { wrap: (id) => `#${id}`, unwrap: (value) => value.slice(1) },
  key: { wrap: (id) => ({ [id]: true }), unwrap: (value) => Object.keys(value) },
  sql: { wrap: (id) => `WHERE id='${id}' LIMIT 1`, unwrap: (value) => /'(.*)'/.exec(value)?.[1] },
  json: { wrap: (id) => JSON.stringify({ id }), unwrap: (value) => JSON.parse(value).id },
  path: { wrap: (id, noun) => `/${noun}s/${id}.json`, unwrap: (value) => /^\/\w+\/(.+)\.json$/.exec(value)?.[1] },
}

/** Servers often take an id in another spelling than the one that they gave. `of` names the kinds that have it. */
export const RESPELLINGS = {
  digits: { of: ['prefixed', 'padded'], spell: (id) => Number(/\d+/.exec(id)[0]) },
  lowerCase: { of: ['prefixed', 'ulid', 'shortCode'], spell: (id) => id.toLowerCase() },
  start: { of: ['uuid'], spell: (id) => id.slice(0, 8) },
  encoded: { of: ['dated'], spell: encodeURIComponent },
}

export const respelled = ({ respelling }, id) => (respelling ? RESPELLINGS[respelling].spell(id) : id)
