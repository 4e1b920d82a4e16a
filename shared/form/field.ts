/** A field of a form: where it stands, what it sends, and the edits that it offers. `read.ts` makes them. */
import type { JsonText } from '../json/text'
import type { Json } from '../json/value'
import type { Draft } from './draft'
import type { Shape } from './shape'

/** Where a field stands. */
export interface Place {
  schema: Json | undefined
  pointer: string
  /** As people write it: `trip.city`, `tags[0]`. It names the controls. */
  path: string
  depth: number
  /** `always` is for what has been asked for and cannot be absent, such as an item of a list. */
  need: 'optional' | 'required' | 'always'
  /** The whole form's draft, once this field holds another. Every edit gives the same. */
  set(draft: Draft): Draft
}

export interface ListControl {
  control: 'list'
  items: Array<{ field(): Field; remove?: () => Draft }>
  /** A tuple gets all its missing items at once. */
  add?: { count: number; edit(): Draft }
}

export interface Row {
  key: string
  field: Field
  /** For a key that the schema does not name. It is unexpected if the schema invites no others. */
  other?: { isUnexpected: boolean; rename(key: string): Draft; remove(): Draft }
}

export interface ObjectControl {
  control: 'object'
  /** None while it is closed. */
  rows: Row[]
  addKey?: () => Draft
}

export interface UnionControl {
  control: 'union'
  variants: string[]
  chosen: number | undefined
  /** The chosen variant's field, or a JSON box for a value that suits none. */
  inner: Field | undefined
  choose(at: number): Draft
}

type Control =
  /** `text` is what the box holds. `isMisfit` marks a value of another kind than the schema asks for. */
  | { control: 'string' | 'number' | 'json'; text: string; isMisfit?: boolean }
  | { control: 'choice' }
  | ListControl
  | ObjectControl
  | UnionControl

/** What one kind of control makes of a draft. */
export type Reading<Kind = Control> = Kind & {
  shape: Shape
  /** This field's part of the request. Undefined when the request does not have it. */
  sent: JsonText | undefined
  /** Why nothing can be sent until this field is mended. */
  error?: string
}

export type Field<Kind extends Control['control'] = Control['control']> = Place &
  Reading & {
    control: Kind
    /** Nothing was entered: what is sent is the schema's default or its only value. */
    isPreset: boolean
  }

/** What the controls that hold other fields are given, to read those with. */
export interface Reader {
  root: Json
  read(place: Place, draft: Draft): Field
}
