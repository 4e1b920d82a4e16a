import fc from 'fast-check'

export const SEEDED = { seed: 20260728, numRuns: 300 }

const number = fc.oneof(
  fc.constantFrom('9007199254740993', '1.10', '1e400', '-0', '0.0', '1E+2'),
  fc.bigInt().map(String),
)
const string = fc.oneof(
  fc.string({ unit: 'binary', maxLength: 8 }).map((text) => JSON.stringify(text)),
  fc.constantFrom('"\\u5317"', '"\\\\"', '"\\"}"', '"\\/"'),
)
const key = fc.oneof(fc.constantFrom('10', '2', '__proto__', 'id', 'method', 'msg'), fc.string({ maxLength: 4 }))

/** JSON on one line, with the spellings that parsing and printing would change. */
export const { jsonText, objectText } = fc.letrec((tie) => ({
  jsonText: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(number, string, fc.constantFrom('true', 'false', 'null')),
    fc.array(tie('jsonText'), { maxLength: 4 }).map((items) => `[${items.join(',')}]`),
    tie('objectText'),
  ),
  objectText: fc
    .uniqueArray(fc.tuple(key, tie('jsonText')), { selector: ([name]) => name, maxLength: 4 })
    .map((pairs) => `{${pairs.map(([name, value]) => `${JSON.stringify(name)}:${value}`).join(',')}}`),
}))

/** What a misbehaving program writes: JSON, prose, broken UTF-8 and every kind of line end. */
export const streamBytes = fc
  .array(
    fc.oneof(
      objectText.map((text) => Buffer.from(`${text}\n`)),
      fc.constantFrom('\n', '\r\n', '\r', '北京', ' {}').map((text) => Buffer.from(text)),
      fc.uint8Array({ maxLength: 20 }).map((bytes) => Buffer.from(bytes)),
    ),
    { maxLength: 12 },
  )
  .map((pieces) => Buffer.concat(pieces))

export const cuts = fc.array(fc.nat(), { maxLength: 8 })

export function chunksOf(bytes, places) {
  const edges = [0, ...places.map((at) => at % (bytes.length + 1)).sort((a, b) => a - b), bytes.length]
  return edges.slice(1).map((end, at) => bytes.subarray(edges[at], end))
}

/** The bytes with one of them changed, dropped or doubled. */
export const mutated = (texts) =>
  fc
    .tuple(texts, fc.nat(), fc.constantFrom('', '"', '\\', ',', '{', ']', '0', '\n', '\0', ' ', 'e'))
    .map(([text, place, inserted]) => {
      const at = place % (text.length + 1)
      return (text.slice(0, at) + inserted + text.slice(at + (place % 3))).toWellFormed()
    })
