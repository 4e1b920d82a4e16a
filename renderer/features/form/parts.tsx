/** What the controls of lists, objects and unions have in common. */
import { type ReactNode, useState } from 'react'
import type { Field } from '@shared/form/field'
import { wordsFor } from '@shared/form/words'
import { countOf } from '@shared/format'
import { Button } from '../../ui/button'

const SHOWN_AT_FIRST = 60

export interface Extras {
  actions?: ReactNode
  notes?: ReactNode
}

/** The line beside the label, and below it whatever is nested. */
export function FieldLayout({
  head,
  actions,
  notes,
  children,
}: Extras & { head: ReactNode; children?: ReactNode }): ReactNode {
  return (
    <>
      <div className="stack field-control">
        <div className="field-line">
          {head}
          {actions}
        </div>
        {notes}
      </div>
      {children && <div className="stack field-nested fields">{children}</div>}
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

/** Shows the first of many rows, with a button for more. Call `showOneMore` before adding a row, to keep it in view. */
export function useShowMore<Row>(
  rows: Row[],
  isSent: (row: Row) => boolean,
): [shown: Row[], more: ReactNode, showOneMore: () => void] {
  const [count, setCount] = useState(SHOWN_AT_FIRST)
  const hidden = rows.slice(count)
  const sent = hidden.filter(isSent).length
  const more = hidden.length > 0 && (
    <Button onClick={() => setCount(count + SHOWN_AT_FIRST)}>
      Show more: {countOf(hidden.length, 'field')} left{sent > 0 && `, ${sent} sent`}
    </Button>
  )
  return [rows.slice(0, count), more, () => rows.length === count && setCount(count + 1)]
}
