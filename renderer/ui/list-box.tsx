import {
  type CSSProperties,
  type DragEvent,
  type HTMLAttributes,
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
  useEffect,
  useId,
  useRef,
  useState,
} from 'react'
import { type ListHandle, positionAfter, VirtualList } from './virtual-list'

interface ListBoxProps<Item> {
  label: string
  items: Item[]
  selected?: Item
  onSelect?: (item: Item, isClick: boolean) => void
  /** Called on Enter and on a double click. */
  onActivate?: (item: Item) => void
  onMenu?: (event: MouseEvent, item: Item) => void
  /** Sees each key first. A key whose default it prevents does nothing else. */
  onKeyDown?: (event: KeyboardEvent) => void
  /** With this, an item can be dragged to the place of another. */
  onMove?: (item: Item, to: Item) => void
  children: (item: Item) => ReactNode
}

const ITEM_HEIGHT = 28
const HEADER_HEIGHT = 32

/** The style of a sidebar section that is as tall as its header and its items. */
export const sectionSize = (items: number): CSSProperties => ({ flex: `0 1 ${HEADER_HEIGHT + items * ITEM_HEIGHT}px` })

export function ListBox<Item>(props: ListBoxProps<Item>): ReactNode {
  const { label, items, selected, onSelect, onActivate, onMenu, onKeyDown, onMove, children } = props
  const id = useId()
  const list = useRef<ListHandle>(null)
  const position = selected === undefined ? -1 : items.indexOf(selected)
  const [rowsInView, setRowsInView] = useState(0)
  useEffect(() => {
    if (position >= 0) list.current?.reveal(position)
    // A banner that comes above the list must not push the selected item out of sight.
  }, [position, rowsInView])
  const [drag, setDrag] = useState<{ from: number; over: number }>()
  const dragging = (at: number): HTMLAttributes<HTMLElement> => ({
    draggable: true,
    onDragStart: () => setDrag({ from: at, over: at }),
    onDragEnd: () => setDrag(undefined),
    onDragOver: (event: DragEvent) => {
      if (!drag) return
      event.preventDefault()
      if (drag.over !== at) setDrag({ ...drag, over: at })
    },
    onDrop: () => {
      const dragged = drag && drag.from !== at ? items[drag.from] : undefined
      if (dragged !== undefined) onMove?.(dragged, items[at]!)
      setDrag(undefined)
    },
  })
  const dropClass = (at: number): string => {
    if (drag?.over !== at || drag.from === at) return ''
    return drag.from > at ? 'drop-above' : 'drop-below'
  }
  return (
    <VirtualList
      handle={list}
      className="list-box"
      role="listbox"
      aria-label={label}
      active={{ position, id: `${id}-${position}` }}
      count={items.length}
      rowHeight={ITEM_HEIGHT}
      onRange={([, length]) => setRowsInView(length)}
      onKeyDown={(event) => {
        onKeyDown?.(event)
        if (event.defaultPrevented) return
        if (event.key === 'Enter' && !event.ctrlKey && !event.metaKey && selected !== undefined)
          return onActivate?.(selected)
        const from = position < 0 ? undefined : position
        const next = positionAfter(event, from, items.length, list.current?.pageSize() ?? 1)
        if (next === undefined) return
        event.preventDefault()
        onSelect?.(items[next]!, false)
      }}
      row={(at) => {
        const item = items[at]!
        return (
          <div
            key={at}
            id={`${id}-${at}`}
            role="option"
            className={`row hoverable ${dropClass(at)}`}
            aria-selected={at === position}
            onClick={() => onSelect?.(item, true)}
            onDoubleClick={() => onActivate?.(item)}
            onContextMenu={(event) => onMenu?.(event, item)}
            {...(onMove && dragging(at))}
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
