/** What the controls of a form have in common. */
import { Children, createContext, type ReactNode, useState } from 'react'
import type { Draft } from '@shared/form/draft'
import type { Field } from '@shared/form/field'
import { wordsFor } from '@shared/form/words'
import { countOf } from '@shared/format'
import { Button } from '../../ui/button'

const SHOWN_AT_FIRST = 60

export interface FormContextValue {
  /** The message of each problem, by the JSON Pointer of its field. */
  problems: ReadonlyMap<string, string>
  /** Replaces the form's draft with the one that an edit of a field returns. */
  apply(draft: Draft): void
  /** Values that the server offers for a top-level string. */
  complete?(name: string, typed: string): Promise<string[]>
  /** In a scenario, any field may hold a `${variable}`. These are the names on offer. */
  variables?: string[]
}

export const FormContext = createContext<FormContextValue>({ problems: new Map(), apply: () => {} })

export interface Extras {
  actions?: ReactNode
  notes?: ReactNode
}

interface FieldLayoutProps extends Extras {
  head: ReactNode
  /** The button that gives a list or an object more content. */
  adder?: ReactNode
  children?: ReactNode
}

/** The line beside the label, and below it whatever is nested. */
export function FieldLayout({ head, adder, actions, notes, children }: FieldLayoutProps): ReactNode {
  return (
    <>
      <div className="stack gap-2">
        <div className="field-line">
          {head}
          {adder}
          <span className="field-actions">{actions}</span>
        </div>
        {notes}
      </div>
      {Children.toArray(children).length > 0 && <div className="stack gap-8 field-nested">{children}</div>}
    </>
  )
}

export function stateClassOf({ sent, isPreset }: Field): string {
  if (sent === undefined) return 'absent'
  if (sent === 'null') return 'null'
  return isPreset ? 'preset' : ''
}

export function State({ field }: { field: Field }): ReactNode {
  return <span className={`field-state mono ellipsis ${stateClassOf(field)}`}>{wordsFor(field)}</span>
}

/** Shows the first of many rows, with a button for more. `keepingInView` wraps an edit that adds a row. */
export function useShowMore<Row>(
  rows: Row[],
  isSent: (row: Row) => boolean,
): [shown: Row[], more: ReactNode, keepingInView: (add: () => Draft) => () => Draft] {
  const [count, setCount] = useState(SHOWN_AT_FIRST)
  const hidden = rows.slice(count)
  const sent = hidden.filter(isSent).length
  const more = hidden.length > 0 && (
    <Button onClick={() => setCount(count + SHOWN_AT_FIRST)}>
      Show more: {countOf(hidden.length, 'field')} left{sent > 0 && `, ${sent} sent`}
    </Button>
  )
  const keepingInView = (add: () => Draft) => (): Draft => {
    if (rows.length === count) setCount(count + 1)
    return add()
  }
  return [rows.slice(0, count), more, keepingInView]
}
