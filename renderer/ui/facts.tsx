import { Fragment, type ReactNode } from 'react'

/** Names with their values. A row with no value is left out. */
export function Facts({ rows }: { rows: Array<[name: string, value: ReactNode]> }): ReactNode {
  return (
    <dl className="facts">
      {rows.map(
        ([name, value]) =>
          value && (
            <Fragment key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </Fragment>
          ),
      )}
    </dl>
  )
}
