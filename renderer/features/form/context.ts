import { createContext } from 'react'
import type { Draft } from '@shared/form/draft'
import type { Shape } from '@shared/form/shape'
import type { Json } from '@shared/json/value'

export interface FormSetting {
  root: Json
  /** By JSON Pointer. */
  problems: ReadonlyMap<string, string>
  /** Values that the server offers for a top-level string. */
  complete?(name: string, typed: string): Promise<string[]>
}

export const FormContext = createContext<FormSetting>({ root: null, problems: new Map() })

/** A place in the form, and what it holds. */
export interface Slot {
  schema: Json | undefined
  draft: Draft
  onChange(draft: Draft): void
  pointer: string
  /** As people write it: `trip.city`, `tags[0]`. It names the controls. */
  path: string
  depth: number
  isRequired: boolean
}

export type ControlProps<Kind extends Shape['kind'] = Shape['kind']> = Slot & { shape: Extract<Shape, { kind: Kind }> }
