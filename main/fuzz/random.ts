/** Seeded random inputs. The only file that loads fast-check. */
import fc from 'fast-check'
import { amountOf } from '@shared/form/flatten'
import { textMatching } from '@shared/form/pattern'
import { itemSchema, type Shape, shapeOf } from '@shared/form/shape'
import { keysOfPointer } from '@shared/json/pointer'
import { asObject, asString, type Json, type JsonObject } from '@shared/json/value'
import { changesTo, edgesOf, withValue } from './changes'
import { changed, type Input } from './inputs'
import { integerRange, jsonNumber, nearestToZero } from './numbers'
import { FORMAT_TEXTS, leadsElsewhere, LONGEST_TEXT, ODD_CHARACTERS, PLAIN_CHARACTERS } from './texts'
import type { Tool } from './tool'

/** Below this depth only what is required is made, and the budget ends what is explosive even so. */
const OPTIONAL_DEPTH = 6
const MOST_VALUES = 300
const BATCH = 20

const integer = (min: number, max: number): fc.Arbitrary<number> => fc.noBias(fc.integer({ min, max }))
const bigInteger = (min: bigint, max: bigint): fc.Arbitrary<bigint> => fc.bigInt({ min, max })

/** Draws one input. A schema is read only as far as the value goes, so one that refers to itself costs nothing. */
class Draw {
  private left = MOST_VALUES

  constructor(
    private readonly draw: fc.GeneratorValue,
    private readonly root: JsonObject,
  ) {}

  oneIn = (count: number): boolean => this.between(1, count) === 1

  pick = <Item>(items: Item[]): Item | undefined => items[this.between(0, items.length - 1)]

  /** `usual` is what the control has in this place. It is often kept, since it may be an id that the tool looks up. */
  value(schema: Json | undefined, usual: Json | undefined, depth: number): Json {
    if (this.left-- < 0 || depth > 20) return usual ?? null
    if (depth > 0 && usual !== undefined && this.oneIn(3)) return usual
    const shape = shapeOf(schema, this.root, usual)
    if (depth > 0 && shape.isNullable && this.oneIn(6)) return null
    if ((shape.kind === 'string' || shape.kind === 'number') && this.oneIn(5)) {
      const edge = this.pick(edgesOf(shape, undefined, this.root).filter(({ breach }) => !breach))
      if (edge?.value !== undefined) return edge.value
    }
    switch (shape.kind) {
      case 'string':
        return this.text(shape) ?? usual ?? ''
      case 'number':
        return this.number(shape)
      case 'choice':
        return this.pick(shape.options)?.value ?? null
      case 'union':
        return this.value(this.pick(shape.variants)?.schema, undefined, depth)
      case 'list': {
        const least = amountOf(shape.keywords, 'minItems') ?? shape.prefix.length
        const length = Math.min(this.length(least, shape.most, this.hasRoom(depth) ? 4 : 0), MOST_VALUES)
        const items = Array.isArray(usual) ? usual : []
        return Array.from({ length }, (_, at) => this.value(itemSchema(shape, at), items[at], depth + 1))
      }
      case 'object':
        return this.object(shape, asObject(usual), depth)
      case 'json':
        return depth === 0 ? (usual ?? new Map()) : this.anything(shape.keywords.get('type') === 'object', 2)
    }
  }

  /** Half of the budget is kept for what is required. */
  private hasRoom(depth: number): boolean {
    return depth < OPTIONAL_DEPTH && this.left > MOST_VALUES / 2
  }

  private between(least: number, most: number): number {
    return most > least ? this.draw(integer, least, most) : least
  }

  private length(least: number, most: number, spread: number): number {
    const from = Math.min(Math.max(0, Math.ceil(least)), LONGEST_TEXT)
    return this.between(from, Math.floor(Math.min(most, from + spread)))
  }

  private object(shape: Shape & { kind: 'object' }, usual: JsonObject, depth: number): JsonObject {
    const members: JsonObject = new Map()
    for (const [key, schema] of shape.properties)
      if (shape.required.has(key) || (usual.has(key) ? !this.oneIn(5) : this.hasRoom(depth) && this.oneIn(2)))
        members.set(key, this.value(schema, usual.get(key), depth + 1))
    if (shape.rest === undefined || !this.hasRoom(depth)) return members
    const [patterned] = asObject(shape.keywords.get('patternProperties')).keys()
    const names = new Map([
      ['type', 'string'],
      ...(patterned ? [['pattern', patterned] as const] : []),
      ...asObject(shape.keywords.get('propertyNames')),
    ])
    for (let more = this.between(0, 2); more > 0; more--) {
      const key = asString(this.value(names, undefined, depth + 1)) ?? 'key'
      if (!shape.properties.has(key)) members.set(key, this.value(shape.rest, undefined, depth + 1))
    }
    return members
  }

  private text({ keywords, format, isBase64 }: Shape & { kind: 'string' }): string | undefined {
    const formatted = FORMAT_TEXTS.get(isBase64 ? 'base64' : (format ?? ''))
    if (formatted) return this.pick(formatted)
    const least = amountOf(keywords, 'minLength') ?? 0
    const most = amountOf(keywords, 'maxLength') ?? Infinity
    const pattern = asString(keywords.get('pattern'))
    if (pattern === undefined) return this.freeText(this.length(least, most, this.oneIn(8) ? 300 : 12))
    const matching = textMatching(pattern, least, most, this.between(2, 100_000))
    return matching === undefined || leadsElsewhere(matching) ? undefined : matching
  }

  private freeText(length: number): string {
    const characters = this.oneIn(2) ? PLAIN_CHARACTERS : [...PLAIN_CHARACTERS, ...ODD_CHARACTERS]
    return Array.from({ length }, () => this.pick(characters)).join('')
  }

  private number({ keywords, isInteger }: Shape & { kind: 'number' }): Json {
    const { least, most } = integerRange(keywords)
    const reach = this.pick([10n, 10n, 1000n, 10n ** 6n, 2n ** 64n])!
    const centre = nearestToZero({ least, most })
    const from = least !== undefined && least > centre - reach ? least : centre - reach
    const to = most !== undefined && most < centre + reach ? most : centre + reach
    const whole = from < to ? this.draw(bigInteger, from, to) : from
    const step = amountOf(keywords, 'multipleOf')
    if (step && Number.isInteger(step)) return jsonNumber(whole - (whole % BigInt(step)))
    if (step) return jsonNumber(Number((Math.round(Number(whole) / step + this.between(0, 9)) * step).toPrecision(15)))
    if (isInteger || this.oneIn(3)) return jsonNumber(whole)
    const low = amountOf(keywords, 'minimum') ?? amountOf(keywords, 'exclusiveMinimum') ?? -Infinity
    const high = amountOf(keywords, 'maximum') ?? amountOf(keywords, 'exclusiveMaximum') ?? Infinity
    const start = Math.max(low, Number(from) - 1)
    const end = Math.min(high, Number(to) + 1)
    return jsonNumber(Number((start + ((end - start) * this.between(1, 999)) / 1000).toPrecision(12)))
  }

  private anything(isObject: boolean, depth: number): Json {
    const few = <Item>(make: () => Item): Item[] => Array.from({ length: this.between(0, depth) }, make)
    const inner = (): Json => this.anything(false, depth - 1)
    const makers: Array<() => Json> = [
      () => new Map(few(() => [this.freeText(3), inner()])),
      () => few(inner),
      () => this.freeText(this.between(0, 8)),
      () => jsonNumber(this.between(-100, 100)),
      () => this.pick([true, false, null]) ?? null,
    ]
    return (isObject ? makers[0]! : this.pick(makers)!)()
  }
}

/** An argument that the validator faults goes back to what the control has. */
function mended({ control, judge }: Tool, drawn: JsonObject): JsonObject | undefined {
  const { validity, problems } = judge(drawn)
  if (validity === 'valid') return drawn
  const keys = problems.map(({ pointer }) => keysOfPointer(pointer)[0] ?? '')
  const args = keys.reduce((whole, key) => withValue(whole, [key], control.get(key)), drawn)
  return judge(args).validity === 'valid' ? args : undefined
}

function drawInput(tool: Tool, draw: Draw): Input | undefined {
  const args = mended(tool, asObject(draw.value(tool.schema, tool.control, 0)))
  if (!args || !draw.oneIn(3)) return args && { args, validity: 'valid' }
  const change = draw.pick(changesTo(args, tool.schema).flatMap((changes) => changes.filter(({ breach }) => breach)))
  return change && changed(tool, args, change)
}

/** Never ends. About a third of the inputs have one thing broken, and undefined is a draw that came to nothing. */
export function* randomInputs(tool: Tool, seed: number): Generator<Input | undefined, never> {
  for (let next = seed; ;) {
    const [seeds, ...draws] = fc.sample(fc.gen(), { seed: next, numRuns: BATCH + 1 })
    next = seeds!(integer, 0, 2 ** 31 - 1)
    for (const draw of draws) yield drawInput(tool, new Draw(draw, tool.schema))
  }
}
