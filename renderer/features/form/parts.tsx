/** What the controls of lists, objects and unions have in common. */
import { type ReactNode, use, useState } from 'react'
import { type Draft, draftOf, presetOf } from '@shared/form/draft'
import { countOf } from '@shared/format'
import { Button } from '../../ui/button'
import { type ControlProps, FormContext } from './context'
import { absentWords } from './scalars'

const SHOWN_AT_FIRST = 60

export interface Extras {
  actions?: ReactNode
  notes?: ReactNode
}

/** The line beside the label, and below it whatever is nested. */
export function Frame({
  head,
  actions,
  notes,
  children,
}: Extras & { head: ReactNode; children?: ReactNode }): ReactNode {
  return (
    <>
      <div className="field-control">
        <div className="field-line">
          {head}
          {actions}
        </div>
        {notes}
      </div>
      {children && <div className="field-nested fields">{children}</div>}
    </>
  )
}

export function State({ props, children }: { props: ControlProps; children: ReactNode }): ReactNode {
  const isSet = props.draft !== undefined && props.draft.kind !== 'null'
  return (
    <span className={`field-state mono ellipsis ${props.draft?.kind === 'null' ? 'null' : 'muted'}`}>
      {isSet ? children : absentWords(props)}
    </span>
  )
}

/** Editing a container that would send its default begins from that default. */
export function useStart({ schema, shape, draft, isRequired }: ControlProps): Draft {
  const { root } = use(FormContext)
  const preset = draft === undefined && isRequired ? presetOf(shape) : undefined
  return preset === undefined ? draft : draftOf(preset, schema, root)
}

export function useMore(total: number): [shown: number, more: ReactNode, showAll: () => void] {
  const [shown, setShown] = useState(SHOWN_AT_FIRST)
  const more = total > shown && (
    <Button onClick={() => setShown(shown + SHOWN_AT_FIRST)}>Show more: {countOf(total - shown, 'field')} left</Button>
  )
  return [shown, more, () => total === shown && setShown(shown + 1)]
}
