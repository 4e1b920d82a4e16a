/** Tools on both sides of each limit that we know of, for a server called "srv". */
const TEXT = { type: 'string' }
const object = (properties, more) => ({ type: 'object', properties, ...more })
const taking = (schema, more) => object({ a: schema }, more)
const tool = (name, inputSchema = taking(TEXT), description = 'Does it.') => ({ name, description, inputSchema })
const DRAFT_07 = { $schema: 'http://json-schema.org/draft-07/schema#' }
const EITHER = [object({ a: TEXT }, { required: ['a'] }), object({ b: TEXT }, { required: ['b'] })]

const ofSize = (bytes) =>
  taking({ ...TEXT, description: 'x'.repeat(bytes - JSON.stringify(taking({ ...TEXT, description: '' })).length) })

export const AWKWARD = [
  ...['plain', 'a.b', 'a_b', 'c_d', 'c.d', 'e f', 'e_f', 'has-dash', 'g/h', 'i:j', '北京'].map((name) => tool(name)),
  ...[55, 56, 118, 119].map((length) => tool(`n${length}`.padEnd(length, 'x'))),
  ...['A', 'B'].map((middle) => tool(`${'m'.repeat(40)}${middle}${'m'.repeat(40)}`)),
  ...[4096, 4097, 6003].map((length) => tool(`described${length}`, undefined, 'd'.repeat(length))),
  ...[5000, 5001].map((bytes) => tool(`sized${bytes}`, ofSize(bytes))),
  ...['oneOf', 'anyOf', 'allOf'].map((keyword) => tool(`root_${keyword}`, { type: 'object', [keyword]: EITHER })),
  tool('root_not', taking(TEXT, { not: { required: ['a'] } })),
  tool('no_arguments', { type: 'object' }),
  tool('bounded', taking({ type: 'integer', minimum: 1, maximum: 5 })),
  tool('patterned', taking({ ...TEXT, pattern: '^a', maxLength: 9 })),
  tool('defaulted', taking({ ...TEXT, default: 'a' })),
  tool('not_empty', taking({ type: 'array', items: TEXT, minItems: 1 })),
  tool('untyped_array', taking({ type: 'array' })),
  tool('any_array', taking({ type: 'array', items: {} })),
  tool('number_const', taking({ const: 3 })),
  tool('nullable', taking({ anyOf: [TEXT, { type: 'null' }] })),
  tool('referring', taking({ $ref: '#/$defs/x' }, { $defs: { x: object({ next: { $ref: '#/$defs/x' } }) } })),
  tool('tuple', taking({ type: 'array', items: [TEXT, { type: 'number' }] })),
  tool('tuple_07', taking({ type: 'array', items: [TEXT, { type: 'number' }] }, DRAFT_07)),
  tool('tuple_2020', taking({ type: 'array', prefixItems: [TEXT, { type: 'number' }] })),
  tool('odd_argument', object({ 'filter[x]': TEXT })),
  tool('odd_inner_argument', taking(object({ 'b c': TEXT }))),
  tool('required_true', taking({ ...TEXT, required: true })),
]

/** Each may cost a host the whole list, so each is served by itself, beside a plain tool. */
export const DANGEROUS = [
  { name: 'no_schema', description: 'Does it.' },
  tool('no_type', { properties: { a: TEXT } }),
  tool('true_argument', taking(true)),
  { ...tool('dangling_output'), outputSchema: taking({ $ref: '#/$defs/none' }) },
].map((dangerous) => [tool('plain'), dangerous])
