import { Children, Fragment, type ReactNode } from 'react'
import { Group, Panel, Separator, useDefaultLayout } from 'react-resizable-panels'
import { Boundary } from './boundary'

interface SplitProps {
  /** The key under which the panes' sizes are stored. */
  id: string
  direction?: 'horizontal' | 'vertical'
  /** The first size of each child, in pixels or as a percentage. */
  sizes: Array<number | string | undefined>
  /** The first child needs this many pixels to be of use. Dragged well below them, it folds to its top bar. */
  least?: number
  children: ReactNode
}

const BAR_HEIGHT = 40

export function Split({ id, direction = 'horizontal', sizes, least, children }: SplitProps): ReactNode {
  const panels = Children.toArray(children)
  const panelIds = panels.map((_, at) => `${id}-${at}`)
  const { defaultLayout, onLayoutChanged } = useDefaultLayout({ id, panelIds, storage: localStorage })
  return (
    <Group orientation={direction} className="split" defaultLayout={defaultLayout} onLayoutChanged={onLayoutChanged}>
      {panels.map((child, at) => (
        <Fragment key={at}>
          {at > 0 && <Separator className="divider" aria-label="Resize" />}
          <Panel
            id={panelIds[at]}
            defaultSize={sizes[at]}
            minSize={direction === 'horizontal' ? 150 : 110}
            {...(at === 0 && least && { minSize: least, collapsible: true, collapsedSize: BAR_HEIGHT })}
            style={{ overflow: 'hidden' }}
          >
            <Boundary>{child}</Boundary>
          </Panel>
        </Fragment>
      ))}
    </Group>
  )
}
