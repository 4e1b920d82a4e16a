import {
  type ComponentProps,
  type ReactNode,
  type Ref,
  useEffect,
  useEffectEvent,
  useImperativeHandle,
  useLayoutEffect,
  useRef,
  useState,
} from 'react'

/** Browsers limit an element's height. Past this, the scroll bar is scaled and the wheel is handled here. */
const TALLEST = 8_000_000

export interface ListHandle {
  reveal(position: number, where?: 'nearest' | 'middle'): void
  /** How many rows fit. */
  pageSize(): number
}

interface VirtualListProps extends Omit<ComponentProps<'div'>, 'children' | 'ref'> {
  count: number
  rowHeight: number
  /** Keeps the last row in view. */
  isFollowing?: boolean
  /** Called when the user scrolls to the end, or away from it. */
  onFollow?: (isAtEnd: boolean) => void
  /** Called with the range of rows in view, whenever it changes. */
  onRange?: (range: [first: number, length: number]) => void
  /** The chosen row and its element's id, which is named to a screen reader only while that row exists. */
  active?: { position: number; id: string }
  handle?: Ref<ListHandle>
  row: (position: number) => ReactNode
}

/** A list of any number of rows of one height. Only the rows in view are in the document. */
export function VirtualList(props: VirtualListProps): ReactNode {
  const { count, rowHeight, isFollowing, onFollow, onRange, active, handle, row, className = '', ...rest } = props
  const scroller = useRef<HTMLDivElement>(null)
  const [viewport, setViewport] = useState(0)
  const [wanted, setWanted] = useState(0)
  const placed = useRef(0)

  const height = Math.min(count * rowHeight, TALLEST)
  const furthest = Math.max(0, count * rowHeight - viewport)
  const scale = furthest > 0 ? furthest / (height - viewport) : 1
  const offset = isFollowing ? furthest : Math.min(wanted, furthest)
  if (isFollowing && wanted !== furthest) setWanted(furthest)
  const first = Math.floor(offset / rowHeight)
  const length = Math.ceil(viewport / rowHeight) + 1

  const moveTo = (next: number): void => {
    setWanted(Math.max(0, Math.min(next, furthest)))
    onFollow?.(next >= furthest - 1)
  }
  const onWheel = useEffectEvent((event: WheelEvent) => {
    // While the list follows its end, it would jump back before any scroll event, so the wheel is handled here.
    if (event.deltaY === 0 || (scale === 1 && !(isFollowing && event.deltaY < 0))) return
    event.preventDefault()
    moveTo(offset + event.deltaY)
  })

  useLayoutEffect(() => {
    const element = scroller.current!
    const observer = new ResizeObserver(() => setViewport(element.clientHeight))
    setViewport(element.clientHeight)
    observer.observe(element)
    element.addEventListener('wheel', onWheel, { passive: false })
    return () => {
      observer.disconnect()
      element.removeEventListener('wheel', onWheel)
    }
  }, [])

  useLayoutEffect(() => {
    const element = scroller.current!
    if (Math.abs(placed.current - offset / scale) > 0.5) element.scrollTop = offset / scale
    placed.current = element.scrollTop
  }, [offset, scale, height])

  useEffect(() => onRange?.([first, length]), [onRange, first, length])

  useImperativeHandle(handle, () => ({
    pageSize: () => Math.max(1, length - 2),
    reveal: (position, where = 'nearest') => {
      const top = position * rowHeight
      const room = Math.max(scroller.current?.clientHeight ?? 0, rowHeight)
      setWanted((now) =>
        Math.max(0, where === 'middle' ? top - room / 2 : Math.max(Math.min(now, top), top + rowHeight - room)),
      )
    },
  }))

  const onScroll = (): void => {
    const { scrollTop, scrollHeight, clientHeight } = scroller.current!
    if (Math.abs(scrollTop - placed.current) < 1) return
    placed.current = scrollTop
    moveTo(scrollTop >= scrollHeight - clientHeight - 1 ? furthest : scrollTop * scale)
  }

  return (
    <div
      ref={scroller}
      className={`scroll virtual ${className}`}
      tabIndex={0}
      onScroll={onScroll}
      aria-activedescendant={
        active && active.position >= first && active.position < first + length ? active.id : undefined
      }
      {...rest}
    >
      <div role="presentation" style={{ height }}>
        <div role="presentation" className="virtual-window" style={{ height: Math.min(viewport, height) }}>
          <div role="presentation" style={{ marginTop: first * rowHeight - offset }}>
            {Array.from({ length: Math.max(0, Math.min(length, count - first)) }, (_, at) => row(first + at))}
          </div>
        </div>
      </div>
    </div>
  )
}

/** Where a key moves the selection of a list, if it is one of the keys that do. */
export function positionAfter(
  event: React.KeyboardEvent,
  from: number | undefined,
  count: number,
  page: number,
): number | undefined {
  if (event.ctrlKey || event.metaKey || event.altKey || count === 0) return undefined
  const step = {
    ArrowDown: 1,
    j: 1,
    ArrowUp: -1,
    k: -1,
    PageDown: page,
    PageUp: -page,
    Home: -Infinity,
    End: Infinity,
  }[event.key]
  if (step === undefined) return undefined
  return Math.max(0, Math.min(count - 1, (from ?? (step > 0 ? -1 : count)) + step))
}
