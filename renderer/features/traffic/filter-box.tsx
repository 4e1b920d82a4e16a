import { type KeyboardEvent, type ReactNode, useId, useRef, useState } from 'react'
import { suggest } from '@shared/filter/suggest'
import { TextInput } from '../../ui/inputs'
import { useCommandKey } from '../../ui/use-key'
import { useTraffic, useViews } from './store'

export function FilterBox(): ReactNode {
  const id = useId()
  const input = useRef<HTMLInputElement>(null)
  const filter = useTraffic((traffic) => traffic.filter)
  const status = useViews(({ traffic }) => traffic)
  const [isOpen, setOpen] = useState(false)
  const [active, setActive] = useState(-1)
  // After a finished term there are no suggestions, because they would cover the filtered rows.
  const suggestions = isOpen && !/\S\s+$/.test(filter) ? suggest(filter, status?.seen ?? {}) : []
  useCommandKey('f', () => input.current?.select())

  const set = (next: string): void => {
    useTraffic.setState({ filter: next })
    setActive(-1)
    setOpen(true)
  }
  const onKeyDown = (event: KeyboardEvent): void => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key]
    const isCompleting = event.key === 'Tab' && filter !== '' && !event.shiftKey
    const position = isCompleting ? Math.max(0, active) : active
    const taken = isCompleting || event.key === 'Enter' ? suggestions[position] : undefined
    if (step) {
      setOpen(true)
      setActive((active + step + suggestions.length) % (suggestions.length || 1))
    } else if (taken) set(taken.query)
    else if (event.key === 'Escape' && suggestions.length > 0) setOpen(false)
    else if (event.key === 'Escape') useTraffic.setState({ filter: '' })
    else if (event.key === 'Enter') document.querySelector<HTMLElement>('.traffic .virtual')?.focus()
    else return
    event.preventDefault()
  }
  return (
    <div className="filter-box">
      <TextInput
        ref={input}
        className="mono"
        role="combobox"
        aria-label="Filter traffic"
        aria-expanded={suggestions.length > 0}
        aria-controls={id}
        aria-activedescendant={active >= 0 ? `${id}-${active}` : undefined}
        aria-invalid={status?.filterProblem !== undefined}
        placeholder="Filter: text, /regex/, is:error, -method:ping"
        value={filter}
        onChange={set}
        onKeyDown={onKeyDown}
        onClick={() => setOpen(true)}
        onBlur={() => setOpen(false)}
      />
      {suggestions.length > 0 && (
        <div id={id} className="menu" role="listbox" aria-label="Suggestions">
          {suggestions.map(({ label, help, query }, at) => (
            <div
              key={label}
              id={`${id}-${at}`}
              role="option"
              aria-selected={at === active}
              onMouseDown={(event) => {
                event.preventDefault()
                set(query)
              }}
              onMouseMove={() => setActive(at)}
            >
              <code className="ellipsis">{label}</code>
              <span className="muted">{help}</span>
            </div>
          ))}
        </div>
      )}
    </div>
  )
}
