import { type CSSProperties, type MouseEvent, type ReactNode, useEffect, useId, useRef } from 'react'
import { type ListHandle, positionAfter, VirtualList } from './virtual-list'

interface ListBoxProps<Item> {
  label: string
  items: Item[]
  selected?: Item
  onSelect?: (item: Item) => void
  /** Called on Enter and on a double click. */
  onActivate?: (item: Item) => void
  onMenu?: (event: MouseEvent, item: Item) => void
  children: (item: Item) => ReactNode
}

const ITEM_HEIGHT = 28
const HEADER_HEIGHT = 32

/** The style of a sidebar section that is as tall as its header and its items. */
export const sectionSize = (items: number): CSSProperties => ({ flex: `0 1 ${HEADER_HEIGHT + items * ITEM_HEIGHT}px` })

export function ListBox<Item>(props: ListBoxProps<Item>): ReactNode {
  const { label, items, selected, onSelect, onActivate, onMenu, children } = props
  const id = useId()
  const list = useRef<ListHandle>(null)
  const position = selected === undefined ? -1 : items.indexOf(selected)
  useEffect(() => {
    if (position >= 0) list.current?.reveal(position)
  }, [position])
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
        const from = position < 0 ? undefined : position
        const next = positionAfter(event, from, items.length, list.current?.pageSize() ?? 1)
        if (next === undefined) return
        event.preventDefault()
        onSelect?.(items[next]!)
      }}
      row={(at) => {
        const item = items[at]!
        return (
          <div
            key={at}
            id={`${id}-${at}`}
            role="option"
            className="row hoverable"
            aria-selected={at === position}
            onClick={() => onSelect?.(item)}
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

/** A list that fills a pane of its own. */
export function ListPane<Item>(props: ListBoxProps<Item>): ReactNode {
  return (
    <div className="pane steps">
      <ListBox {...props} />
    </div>
  )
}
