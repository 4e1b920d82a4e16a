import type { ReactNode } from 'react'

interface DataTableProps {
  label: string
  heads: string[]
  /** The position of the first column that holds numbers. All after it do too. */
  numbersFrom?: number
  children: ReactNode
}

export function DataTable({ label, heads, numbersFrom, children }: DataTableProps): ReactNode {
  return (
    <table className={`data-table numbers-from-${numbersFrom}`} aria-label={label}>
      <thead>
        <tr>
          {heads.map((head) => (
            <th key={head}>{head}</th>
          ))}
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  )
}
