import { Fragment, type ReactNode } from 'react'

/** Names with their values. A row with no value is left out. */
export function Facts({ rows, className = '' }: { rows: Array<[string, ReactNode]>; className?: string }): ReactNode {
  return (
    <dl className={`facts ${className}`}>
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
