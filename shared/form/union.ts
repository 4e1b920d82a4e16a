/** A choice between forms. It holds nothing of its own: it sends what the chosen variant sends. */
import { isJsonObject, type Json, tryParseJson } from '../json/value'
import { type Draft, textOf } from './draft'
import type { Place, Reader, Reading, UnionControl } from './field'
import { fits } from './flatten'
import { type Shape, shapeOf, suits } from './shape'

type UnionShape = Shape & { kind: 'union' }

const isConstant = (shape: Shape): boolean => shape.kind === 'choice' && shape.options.length === 1

export function readUnion(reader: Reader, place: Place, shape: UnionShape, draft: Draft): Reading<UnionControl> {
  const variant = (at: number): Shape => shapeOf(shape.variants[at]?.schema, reader.root)
  const held = draft?.kind === 'union' ? draft.drafts[draft.chosen] : draft
  const text = textOf(held)
  // After a change of the schema, the variant in that position may be another, or gone.
  const isChosen = draft?.kind === 'union' && draft.chosen < shape.variants.length && suits(variant(draft.chosen), held)
  const hasValue = text !== undefined && text !== 'null'
  let chosen: number | undefined
  let drafts: Draft[] = []
  if (isChosen) {
    chosen = draft.chosen
    drafts = draft.drafts
  } else if (hasValue) {
    chosen = bestVariant(reader.root, shape, held)
    if (chosen !== undefined) drafts[chosen] = held
  } else chosen = firstVariant(variant(0), place, text)
  const set = (next: Draft): Draft =>
    place.set(
      chosen === undefined ? next : { kind: 'union', chosen, drafts: Object.assign([...drafts], { [chosen]: next }) },
    )
  // To choose an object or a constant is to give it. For any other variant the value is still to come.
  const isGiven = isChosen && (variant(draft.chosen).kind === 'object' || isConstant(variant(draft.chosen)))
  const own: Place = {
    ...place,
    schema: shape.variants[chosen ?? -1]?.schema,
    depth: place.depth + 1,
    need: isGiven && held?.kind !== 'absent' ? 'always' : place.need,
    set,
  }
  const inner = chosen !== undefined || (hasValue && text !== '{}') ? reader.read(own, held) : undefined
  return {
    control: 'union',
    shape,
    sent: inner ? inner.sent : text,
    variants: shape.variants.map(({ label }) => label),
    chosen,
    inner,
    choose: (at) => place.set({ kind: 'union', chosen: at, drafts }),
  }
}

/** The variant on show while there is no value. A constant's name would read as if it were sent. */
function firstVariant(first: Shape, { need }: Place, text: string | undefined): 0 | undefined {
  if (need === 'always' && text === undefined) return 0
  const isPlain = first.kind !== 'object' && first.kind !== 'list' && first.kind !== 'union'
  return isPlain && (!isConstant(first) || (need === 'required' && text === undefined)) ? 0 : undefined
}

/** Of the variants that fit, the one that names most of the value's keys. Failing that, one of the value's kind. */
function bestVariant(root: Json, { variants }: UnionShape, draft: Draft): number | undefined {
  const value = tryParseJson(textOf(draft) ?? '')
  const scores = variants.map(({ schema }) => {
    const shape = shapeOf(schema, root, value)
    if (!suits(shape, draft)) return 0
    const keys = isJsonObject(value) ? [...value.keys()] : undefined
    const nearness = keys
      ? keys.filter((key) => shape.kind === 'object' && shape.properties.has(key)).length
      : Number(shape.kind !== 'choice')
    return nearness + (value !== undefined && fits(value, schema, root) ? 1000 : 0)
  })
  const best = scores.reduce((most, score) => Math.max(most, score), 0)
  return best === 0 ? undefined : scores.indexOf(best)
}
