import { type ComponentProps, type KeyboardEvent, type ReactNode, useId, useState } from 'react'
import { oneLine } from '@shared/format'
import { TextArea } from '../../ui/inputs'
import { useLoaded } from '../../ui/use-loaded'

interface CompletingProps extends ComponentProps<typeof TextArea> {
  value: string
  complete: (typed: string) => Promise<string[]>
}

/** A text area with the server's completions below it. The browser's own list works only for inputs of one line. */
export function Completing({ complete, ...box }: CompletingProps): ReactNode {
  const id = useId()
  const [isOpen, setOpen] = useState(false)
  const [active, setActive] = useState(-1)
  const { value } = useLoaded(`${isOpen} ${box.value}`, () => (isOpen ? complete(box.value) : undefined))
  const completions = (isOpen && value?.filter((completion) => completion !== box.value)) || []
  const set = (text: string, staysOpen: boolean): void => {
    box.onChange(text)
    setActive(-1)
    setOpen(staysOpen)
  }
  const onKeyDown = (event: KeyboardEvent): void => {
    if (completions.length === 0 || event.nativeEvent.isComposing || event.ctrlKey || event.metaKey) return
    const taken = event.key === 'Enter' || event.key === 'Tab' ? completions[active] : undefined
    const step = box.value.includes('\n') ? undefined : { ArrowDown: 1, ArrowUp: -1 }[event.key]
    if (step) setActive(((active === -1 && step < 0 ? 0 : active) + step + completions.length) % completions.length)
    else if (taken !== undefined) set(taken, false)
    else if (event.key === 'Escape') setOpen(false)
    else return
    event.preventDefault()
  }
  return (
    <div className="completing">
      <TextArea
        {...box}
        aria-autocomplete="list"
        aria-controls={id}
        aria-activedescendant={completions[active] === undefined ? undefined : `${id}-${active}`}
        onChange={(text) => set(text, true)}
        onKeyDown={onKeyDown}
        onFocus={() => setOpen(true)}
        onClick={() => setOpen(true)}
        onBlur={() => setOpen(false)}
      />
      <datalist id={id} className="menu mono">
        {completions.map((completion, at) => (
          <option
            key={at}
            id={`${id}-${at}`}
            ref={(option) => {
              if (at === active) option?.scrollIntoView({ block: 'nearest' })
            }}
            className="ellipsis"
            value={completion}
            aria-selected={at === active}
            onMouseDown={(event) => {
              event.preventDefault()
              set(completion, false)
            }}
          >
            {oneLine(completion)}
          </option>
        ))}
      </datalist>
    </div>
  )
}
