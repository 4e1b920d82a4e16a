/**
 * Lays a draft over a schema. The result is both the request and the form: a field's `sent` is the very text that its
 * parent's is joined from, and the controls draw nothing else. So what a field says cannot differ from what goes out.
 */
import { prettyJson } from '../json/format'
import { pointerTo } from '../json/pointer'
import { elements, type JsonText, stringAt } from '../json/text'
import { type Json, printJson } from '../json/value'
import { type Draft, draftOf, EMPTY_OBJECT, syntaxProblem, textOf } from './draft'
import type { Field, ListControl, Place, Reader, Reading } from './field'
import { readObject } from './object'
import { itemSchema, presetOf, type Shape, shapeOf, suits } from './shape'
import { readUnion } from './union'

/** What is nested deeper is shown as JSON. It also ends a schema that is a variant of itself. */
const DEEPEST = 32
/** A new tuple comes with its items, which may be tuples again, until there could be this many. */
const MOST_TUPLE_ITEMS = 256
const JSON_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/

export interface Form {
  field: Field
  /** Undefined while a field has an error. */
  text: JsonText | undefined
  /** By JSON Pointer. */
  errors: Map<string, string>
}

export function readForm(root: Json, draft: Draft): Form {
  const fields: Field[] = []
  const read: Reader['read'] = (place, inner) => {
    const field = readField(reader, place, inner)
    fields.push(field)
    return field
  }
  const reader: Reader = { root, read }
  const place: Place = { schema: root, pointer: '', path: '', depth: 0, need: 'always', set: (next) => next }
  const isBlank = draft === undefined && shapeOf(root, root).kind !== 'object'
  const field = isBlank
    ? { ...reader.read(place, draftOf('{}')), isPreset: true }
    : reader.read(place, draft ?? EMPTY_OBJECT)
  const errors = new Map<string, string>()
  for (const { pointer, error } of fields) if (error) errors.set(pointer, error)
  return { field, errors, text: errors.size > 0 ? undefined : field.sent }
}

function readField(reader: Reader, place: Place, entered: Draft): Field {
  const shape = shapeOf(place.schema, reader.root)
  const isAlways = place.need === 'always'
  const preset = entered === undefined && place.need !== 'optional' ? presetOf(shape) : undefined
  const draft =
    preset === undefined
      ? (entered ?? (isAlways ? blankOf(shape, place.depth) : undefined))
      : draftOf(printJson(preset))
  const reading = readControl(reader, place, shape, draft)
  const isPreset = preset !== undefined
  const field: Field = { ...place, ...reading, isPreset }
  if (field.control === 'union' && field.inner) {
    field.inner.isPreset ||= isPreset
    field.isPreset = field.inner.isPreset
  } else if (isAlways && field.sent === undefined) field.error = 'Enter a value, or remove this item.'
  return field
}

/** What a field holds once the user has chosen to include it, and has typed nothing yet. */
export function blankOf(shape: Shape, depth = 0): Draft {
  if (shape.kind === 'object') return EMPTY_OBJECT
  if (shape.kind === 'list') {
    const opens = shape.prefix.length ** depth <= MOST_TUPLE_ITEMS
    return { kind: 'list', items: opens ? shape.prefix.map(() => undefined) : [] }
  }
  return shape.kind === 'string' ? { kind: 'string', text: '' } : undefined
}

function readControl(reader: Reader, place: Place, shape: Shape, draft: Draft): Reading {
  if (draft?.kind === 'json' || shape.kind === 'json' || place.depth > DEEPEST) return readJson(shape, draft)
  if (shape.kind === 'union') return readUnion(reader, place, shape, draft)
  // Here and below, the draft may have been entered under another schema.
  if (draft?.kind === 'union') return readControl(reader, place, shape, draft.drafts[draft.chosen])
  if (!suits(shape, draft)) return { ...readJson(shape, draft), isMisfit: true }
  if (shape.kind === 'list') return readList(reader, place, shape, draft)
  if (shape.kind === 'object') return readObject(reader, place, shape, draft)

  const sent = textOf(draft)
  const isNumber = draft?.kind !== 'number' || JSON_NUMBER.test(draft.text.trim())
  const error = isNumber ? undefined : 'This is not a JSON number, such as 12, -0.5 or 1e9.'
  if (shape.kind === 'choice') return { control: 'choice', shape, sent, error }
  const finished = shape.kind === 'string' ? stringAt(sent) : sent
  let text = sent === 'null' ? '' : (finished ?? '')
  if (draft && 'text' in draft) text = draft.text
  // A text box would show a carriage return as a line feed, and drop it at the next key.
  return text.includes('\r') ? readJson(shape, draft) : { control: shape.kind, shape, sent, error, text }
}

function readJson(shape: Shape, draft: Draft): Reading<{ control: 'json'; text: string }> {
  const sent = textOf(draft)
  const error = sent === undefined || draft?.kind === 'value' ? undefined : syntaxProblem(sent)
  if (draft?.kind === 'json') return { control: 'json', shape, sent, error, text: draft.text }
  const text = sent === undefined || error ? (sent ?? '') : prettyJson(sent)
  return { control: 'json', shape, sent, error, text }
}

function readList(reader: Reader, place: Place, shape: Shape & { kind: 'list' }, draft: Draft): Reading<ListControl> {
  const drafts = draft?.kind === 'list' ? draft.items : elements(textOf(draft)).map(draftOf)
  const set = (items: Draft[]): Draft => place.set({ kind: 'list', items })
  const readItem = (at: number): Field =>
    reader.read(
      {
        schema: itemSchema(shape, at),
        pointer: pointerTo(place.pointer, at),
        path: `${place.path}[${at}]`,
        depth: place.depth + 1,
        need: 'always',
        set: (next) => set(drafts.with(at, next)),
      },
      drafts[at],
    )
  const items = drafts.map((item, at) => {
    // A finished value is sent as it is and has no error, so of thousands only those that are drawn are read.
    let field = item?.kind === 'value' ? undefined : readItem(at)
    return {
      sent: field ? field.sent : textOf(item),
      field: () => (field ??= readItem(at)),
      // Without an item from its middle, the rest of a tuple would stand in the wrong places.
      remove: at >= shape.prefix.length || at === drafts.length - 1 ? () => set(drafts.toSpliced(at, 1)) : undefined,
    }
  })
  const count = Math.max(1, shape.prefix.length - drafts.length)
  const edit = (): Draft => set([...drafts, ...Array.from({ length: count }, () => undefined)])
  return {
    control: 'list',
    shape,
    sent: draft?.kind === 'list' ? `[${items.map(({ sent }) => sent).join(',')}]` : textOf(draft),
    items,
    add: itemSchema(shape, drafts.length) === undefined ? undefined : { count, edit },
  }
}
