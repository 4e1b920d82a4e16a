import { Children, Fragment, type ReactNode } from 'react'
import { Group, Panel, Separator, useDefaultLayout } from 'react-resizable-panels'
import { Boundary } from './boundary'

interface SplitProps {
  /** What its sizes are remembered under. */
  id: string
  direction?: 'horizontal' | 'vertical'
  /** One for each child: pixels, or a percentage. */
  sizes: Array<number | string | undefined>
  children: ReactNode
}

export function Split({ id, direction = 'horizontal', sizes, children }: SplitProps): ReactNode {
  const panels = Children.toArray(children)
  const remembered = useDefaultLayout({ id, panelIds: panels.map((_, at) => `${id}-${at}`), storage: localStorage })
  return (
    <Group
      orientation={direction}
      className="split"
      defaultLayout={remembered.defaultLayout}
      onLayoutChanged={remembered.onLayoutChanged}
    >
      {panels.map((child, at) => (
        <Fragment key={at}>
          {at > 0 && <Separator className={`divider ${direction}`} aria-label="Resize" />}
          <Panel
            id={`${id}-${at}`}
            defaultSize={sizes[at]}
            minSize={direction === 'horizontal' ? 150 : 110}
            style={{ overflow: 'hidden' }}
          >
            <Boundary>{child}</Boundary>
          </Panel>
        </Fragment>
      ))}
    </Group>
  )
}
