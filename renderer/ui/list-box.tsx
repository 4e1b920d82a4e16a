import { type MouseEvent, type ReactNode, useEffect, useId, useRef } from 'react'
import { type ListHandle, positionAfter, VirtualList } from './virtual-list'

interface ListBoxProps<Item> {
  label: string
  items: Item[]
  selected: Item | undefined
  onSelect: (item: Item) => void
  /** Enter, or a double click. */
  onActivate?: (item: Item) => void
  onMenu?: (event: MouseEvent, item: Item) => void
  children: (item: Item) => ReactNode
}

export const ITEM_HEIGHT = 28

export function ListBox<Item>({
  label,
  items,
  selected,
  onSelect,
  onActivate,
  onMenu,
  children,
}: ListBoxProps<Item>): ReactNode {
  const id = useId()
  const list = useRef<ListHandle>(null)
  const position = selected === undefined ? -1 : items.indexOf(selected)
  useEffect(() => void (position >= 0 && list.current?.reveal(position)), [position])
  return (
    <VirtualList
      handle={list}
      className="list-box"
      role="listbox"
      aria-label={label}
      active={{ position, id: `${id}-${position}` }}
      count={items.length}
      rowHeight={ITEM_HEIGHT}
      onKeyDown={(event) => {
        if (event.key === 'Enter' && !event.ctrlKey && !event.metaKey && selected !== undefined)
          return onActivate?.(selected)
        const next =
          items[
            positionAfter(event, position < 0 ? undefined : position, items.length, list.current?.pageSize() ?? 1) ?? -1
          ]
        if (next === undefined) return
        event.preventDefault()
        onSelect(next)
      }}
      row={(at) => {
        const item = items[at]!
        return (
          <div
            key={at}
            id={`${id}-${at}`}
            role="option"
            aria-selected={at === position}
            onClick={() => onSelect(item)}
            onDoubleClick={() => onActivate?.(item)}
            onContextMenu={(event) => onMenu?.(event, item)}
          >
            {children(item)}
          </div>
        )
      }}
    />
  )
}
