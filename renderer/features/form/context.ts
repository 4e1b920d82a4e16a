import { createContext } from 'react'
import type { Draft } from '@shared/form/draft'

export interface FormContextValue {
  /** The message of each problem, by the JSON Pointer of its field. */
  problems: ReadonlyMap<string, string>
  /** Replaces the form's draft with the one that an edit of a field returns. */
  apply(draft: Draft): void
  /** Values that the server offers for a top-level string. */
  complete?(name: string, typed: string): Promise<string[]>
}

export const FormContext = createContext<FormContextValue>({ problems: new Map(), apply: () => {} })
