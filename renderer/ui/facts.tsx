import { Fragment, type ReactNode } from 'react'

export type Fact = [name: string, value: ReactNode]

/** Names with their values. A row with no value is left out. */
export function Facts({ rows, className = '' }: { rows: Fact[]; className?: string }): ReactNode {
  return (
    <dl className={`facts ${className}`}>
      {rows.map(
        ([name, value], at) =>
          value && (
            <Fragment key={at}>
              <dt className="muted">{name}</dt>
              <dd>{value}</dd>
            </Fragment>
          ),
      )}
    </dl>
  )
}
