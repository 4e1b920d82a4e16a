/** Random input schemas, for the property tests of the form's model and of its controls. */
import fc from 'fast-check'

const LEAVES = [
  [{ type: 'string' }, 'main'],
  [{ type: 'string' }, '5'],
  [{ type: ['string', 'null'] }, null],
  [{ type: 'integer' }, 25],
  [{ type: 'number', minimum: 0 }, 0],
  [{ type: 'boolean' }, false],
  [{ enum: ['a', 'null', 1, '1'] }, 'a'],
  [{ const: 'auto' }, 'auto'],
  [{ type: ['string', 'number'] }, 7],
  [{ anyOf: [{ type: 'number' }, { type: 'string' }] }, 'main'],
  [{ anyOf: [{ const: 'auto' }, { type: 'number' }] }, 3],
  [{ anyOf: [{ type: 'string' }, { type: 'array', items: { type: 'string' } }] }, ['x']],
  [{ type: 'array', items: { type: 'string' } }, ['x', 'y']],
  [{ type: 'object', properties: { a: { type: 'integer' } } }, { a: 1 }],
  [{ type: 'string' }, 404],
  [{ $ref: '#' }, {}],
  [{}, { any: [1] }],
]
const leaf = fc
  .tuple(fc.constantFrom(...LEAVES), fc.boolean())
  .map(([[schema, fallback], hasDefault]) => (hasDefault ? { ...schema, default: fallback } : schema))

const name = fc.constantFrom('a', 'b', 'c', 'k')

const { object } = fc.letrec((tie) => {
  const any = tie('any')
  const few = fc.array(any, { minLength: 2, maxLength: 3 })
  return {
    any: fc.oneof(
      { maxDepth: 3 },
      { arbitrary: leaf, weight: 5 },
      tie('object'),
      any.map((items) => ({ type: 'array', items })),
      any.map((additionalProperties) => ({ type: 'object', additionalProperties })),
      fc.tuple(fc.constantFrom('items', 'prefixItems'), few).map(([key, items]) => ({ type: 'array', [key]: items })),
      few.map((anyOf) => ({ anyOf })),
      any.map((inner) => ({ anyOf: [inner, { type: 'null' }] })),
    ),
    object: fc
      .tuple(fc.dictionary(name, any, { minKeys: 1 }), fc.subarray(['a', 'b', 'c']), fc.option(leaf, { freq: 2 }))
      .map(([properties, required, extra]) => ({
        type: 'object',
        properties,
        required: required.filter((key) => key in properties),
        // oxlint-disable-next-line unicorn/no-thenable -- a JSON Schema keyword
        ...(extra && { if: { required: ['a'] }, then: { properties: { d: extra }, required: ['d'] } }),
      })),
  }
})

export const inputSchema = fc.oneof(
  { arbitrary: object, weight: 6 },
  fc.tuple(object, object).map((oneOf) => ({ type: 'object', oneOf })),
)

/** Whether these words, which a control shows in place of a text, are true of the value in the request. */
export function isTrueOf(words, value) {
  const said = words.replace(/ · (?:JSON|choose a variant)$/, '')
  if (said.startsWith('not sent')) return value === undefined
  const [, count, noun] = /^(\d+) (item|key)s?$/.exec(said) ?? []
  if (noun) return Array.isArray(value) === (noun === 'item') && Object.keys(value ?? {}).length === Number(count)
  const text = said.replace(/ · (?:default|not in the list)$| \(empty\)$/, '')
  const spelt = JSON.stringify(value)
  return text === spelt || (text === value && /^[a-z]/.test(text) && text !== 'null') || isCut(text, spelt)
}

const isCut = (text, whole) => text.endsWith('…') && whole?.startsWith(text.slice(0, -1))
