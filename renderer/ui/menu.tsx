import { ChevronDown, Ellipsis, type LucideIcon } from 'lucide-react'
import { DropdownMenu as Radix } from 'radix-ui'
import type { MouseEvent, ReactNode } from 'react'
import { create } from 'zustand'
import { Button, IconButton } from './button'
import { usePaletteActions } from './screen-actions'

/** A string is a heading. An item that is false or undefined is left out. */
export type MenuItem =
  | { label: string; hint?: string; run: () => unknown; isDisabled?: boolean; isDangerous?: boolean }
  | string
  | false
  | undefined

function Items({ items, align }: { items: MenuItem[]; align: 'start' | 'end' }): ReactNode {
  return (
    <Radix.Portal>
      <Radix.Content className="menu" align={align} sideOffset={4} collisionPadding={8}>
        {items.map((item, at) => {
          if (!item) return null
          if (typeof item === 'string') return <Radix.Label key={at}>{item}</Radix.Label>
          return (
            <Radix.Item
              key={at}
              className={item.isDangerous ? 'bad' : ''}
              disabled={item.isDisabled}
              onSelect={() => setTimeout(item.run)}
            >
              <span className="ellipsis">{item.label}</span>
              {item.hint && <span className="muted">{item.hint}</span>}
            </Radix.Item>
          )
        })}
      </Radix.Content>
    </Radix.Portal>
  )
}

interface MenuProps {
  label: string
  items: MenuItem[]
  look?: 'quiet' | 'dots'
  /** An icon to show in place of the dots. */
  icon?: LucideIcon
  disabled?: boolean
}

export function Menu({ label, items, look, icon = Ellipsis, disabled }: MenuProps): ReactNode {
  const enabled = items.filter((item) => typeof item === 'object').filter((item) => !disabled && !item.isDisabled)
  usePaletteActions(enabled.map((item) => ({ ...item, hint: label.toLowerCase() })))
  return (
    <Radix.Root modal={false}>
      <Radix.Trigger asChild disabled={disabled}>
        {look === 'dots' ? (
          <IconButton icon={icon} label={label} />
        ) : (
          <Button look={look}>
            {label}
            <ChevronDown />
          </Button>
        )}
      </Radix.Trigger>
      <Items items={items} align={look ? 'end' : 'start'} />
    </Radix.Root>
  )
}

const useContextMenu = create<{ at?: { left: number; top: number }; items: MenuItem[] }>(() => ({ items: [] }))

export function showMenuAt(event: MouseEvent, items: MenuItem[]): void {
  event.preventDefault()
  event.stopPropagation()
  useContextMenu.setState({ at: { left: event.clientX, top: event.clientY }, items })
}

export function ContextMenuHost(): ReactNode {
  const { at, items } = useContextMenu()
  if (!at) return null
  return (
    <Radix.Root
      key={`${at.left} ${at.top}`}
      open
      modal={false}
      onOpenChange={() => useContextMenu.setState({ at: undefined })}
    >
      <Radix.Trigger aria-label="Actions" style={{ all: 'unset', position: 'fixed', ...at }} />
      <Items items={items} align="start" />
    </Radix.Root>
  )
}
