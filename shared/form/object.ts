/** The fields of an object: those that its schema names, and then any others that it holds. */
import { pointerTo } from '../json/pointer'
import { members as membersIn } from '../json/text'
import { asObject, type Json, type JsonObject, printJson, tryParseJson } from '../json/value'
import { ABSENT, type Draft, draftOf, joinMembers, type Member, textOf } from './draft'
import type { ObjectControl, Place, Reader, Reading, Row } from './field'
import { flatten } from './flatten'
import { presetOf, type Shape, shapeOf } from './shape'

/** An untouched object that is required opens by itself, up to this depth and size. Recursion would never end. */
const OPENS = { depth: 2, fields: 30 }
/** A condition may bring in a field with a default, which meets another condition. */
const MOST_ROUNDS = 4

type ObjectShape = Shape & { kind: 'object' }

interface Contents {
  shape: ObjectShape
  members: Member[]
}

export function readObject(reader: Reader, place: Place, first: ObjectShape, draft: Draft): Reading<ObjectControl> {
  const isOpen =
    draft === undefined
      ? place.need === 'required' && place.depth <= OPENS.depth && first.properties.size <= OPENS.fields
      : draft.kind === 'object' || textOf(draft)?.[0] === '{'
  if (!isOpen) return { control: 'object', shape: first, sent: textOf(draft), rows: [] }

  const { shape, members } =
    draft?.kind === 'value'
      ? takeApart(reader.root, place, first, draft.json)
      : settle(reader.root, place, first, draft?.kind === 'object' ? draft.members : [])
  const { properties, required, rest } = shape
  const set = (next: Member[]): Draft => place.set({ kind: 'object', members: next })
  const inside = (key: string): Pick<Place, 'pointer' | 'path' | 'depth'> => ({
    pointer: pointerTo(place.pointer, key),
    path: place.path ? `${place.path}.${key}` : key,
    depth: place.depth + 1,
  })

  // Of a key that a JSON text repeats, the last is the one that counts.
  const owners = new Map(
    members.flatMap(({ key, origin }, at) => (origin !== 'key' && properties.has(key) ? [[key, at] as const] : [])),
  )
  const insert = inserter(properties)
  const named = Array.from(properties, ([key, schema]): Row => {
    const at = owners.get(key)
    const put = (next: Draft): Member[] =>
      at === undefined
        ? insert(members, { key, draft: next, origin: 'field' })
        : members.with(at, { ...members[at]!, draft: next })
    const need = required.has(key) ? 'required' : 'optional'
    const own = { ...inside(key), schema, need, set: (next: Draft) => set(put(next)) } as const
    return { key, field: reader.read(own, members[at ?? -1]?.draft) }
  })

  const isDormant = dormancy(reader.root, shape)
  const counts = new Map<string, number>()
  const others = new Map<number, Row>()
  members.forEach((member, at) => {
    const { key, origin } = member
    const isNew = origin === 'key' && key === '' && textOf(member.draft) === undefined
    const isGone = origin !== 'key' && textOf(member.draft) === undefined
    if (owners.get(key) === at || isGone || isDormant(member)) return
    const change = (changes: Partial<Member>): Draft => set(members.with(at, { ...member, ...changes }))
    const need = isNew ? 'optional' : 'always'
    const schema = properties.has(key) && origin !== 'key' ? properties.get(key) : rest
    // An emptied box must not take its row away.
    const edit = (next: Draft): Draft => change({ draft: next, origin: textOf(next) === undefined ? 'key' : origin })
    const field = reader.read({ ...inside(key), schema, need, set: edit }, member.draft)
    if (!isNew) counts.set(key, (counts.get(key) ?? 0) + 1)
    const rename = (next: string): Draft => change({ key: next, origin: 'key' })
    const remove = (): Draft => set(members.toSpliced(at, 1))
    others.set(at, { key, field, other: { isUnexpected: rest === undefined, rename, remove } })
  })
  for (const [at, { key, field }] of others) {
    if (members[at]?.origin !== 'key' || field.sent === undefined) continue
    if (properties.has(key)) field.error = 'This key has a field of its own, above.'
    else if (counts.get(key) !== 1) field.error = 'This key is given twice.'
  }

  const byKey = new Map(named.map((row) => [row.key, row.field.sent]))
  const entered = members.map((member, at) => ({
    ...member,
    sent: owners.get(member.key) === at ? byKey.get(member.key) : others.get(at)?.field.sent,
  }))
  const parts = named
    .filter(({ key, field }) => !owners.has(key) && field.sent !== undefined)
    .reduce((all, { key, field }) => insert(all, { key, draft, origin: 'field', sent: field.sent }), entered)
  const joined = draft?.kind === 'value' ? draft.json : joinMembers(parts.map(({ key, sent }) => [key, sent]))
  return {
    control: 'object',
    shape,
    // Untouched, it is sent only to carry the defaults of its required fields.
    sent: draft === undefined && joined === '{}' ? undefined : joined,
    rows: [...named, ...others.values()],
    addKey: rest === undefined ? undefined : () => set([...members, { key: '', draft: undefined, origin: 'key' }]),
  }
}

/** What a JSON text leaves out stays out, so that editing one field does not bring in the defaults of others. */
function takeApart(root: Json, place: Place, first: ObjectShape, json: string): Contents {
  const shape = first.branches.length > 0 ? shapeWith(root, place, first, tryParseJson(json)) : first
  const given = membersIn(json).map(([key, text]): Member => ({ key, draft: draftOf(text), origin: 'json' }))
  const keys = new Set(given.map(({ key }) => key))
  const insert = inserter(shape.properties)
  const missing = [...shape.required].filter((key) => !keys.has(key))
  return { shape, members: missing.reduce((all, key) => insert(all, { key, draft: ABSENT, origin: 'field' }), given) }
}

/** Puts a member where the schema has it, and moves none that is there. */
function inserter(properties: JsonObject): <Item extends Member>(members: Item[], added: Item) => Item[] {
  const ranks = new Map(Array.from(properties.keys(), (key, at) => [key, at]))
  return (members, added) => {
    const rank = ranks.get(added.key) ?? 0
    const at = members.findIndex(({ key, origin }) => origin === 'key' || (ranks.get(key) ?? -1) > rank)
    return members.toSpliced(at === -1 ? members.length : at, 0, added)
  }
}

/** What was entered in a field that a condition has since taken away is kept for its return, and is not sent. */
function dormancy(root: Json, { branches, properties }: ObjectShape): (member: Member) => boolean {
  const offered = branches.map((branch) => asObject(flatten(branch, root).keywords.get('properties')))
  return ({ key, origin }) => origin === 'field' && !properties.has(key) && offered.some((keys) => keys.has(key))
}

function shapeWith(root: Json, { schema }: Place, first: ObjectShape, value: Json | undefined): ObjectShape {
  const shape = shapeOf(schema, root, value)
  return shape.kind === 'object' ? shape : first
}

/** The shape under the conditions that these members, and the defaults beside them, meet. */
function settle(root: Json, place: Place, first: ObjectShape, members: Member[]): Contents {
  let shape = first
  let last: string | undefined
  for (let round = 0; round < MOST_ROUNDS && first.branches.length > 0; round++) {
    const value: JsonObject = new Map()
    for (const key of shape.required) {
      const preset = presetOf(shapeOf(shape.properties.get(key), root))
      if (preset !== undefined) value.set(key, preset)
    }
    const isDormant = dormancy(root, shape)
    for (const { key, draft } of members.filter((member) => !isDormant(member))) {
      const text = textOf(draft)
      if (text !== undefined) value.set(key, tryParseJson(text) ?? null)
      else if (draft?.kind === 'absent') value.delete(key)
    }
    if (printJson(value) === last) break
    last = printJson(value)
    shape = shapeWith(root, place, first, value)
  }
  return { shape, members }
}
