import { Plus, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button, IconButton } from '../../ui/button'
import { TextInput } from '../../ui/inputs'
import { type Pair, PairRows } from './rows-editor'

export interface EnvironmentRow {
  name: string
  variables: Pair[]
  /** Marks the row rather than its name, so that the environment stays in use when it is renamed. */
  isInUse?: boolean
}

interface EnvironmentRowsProps {
  value: EnvironmentRow[]
  onChange: (rows: EnvironmentRow[]) => void
}

export function EnvironmentRows({ value: rows, onChange }: EnvironmentRowsProps): ReactNode {
  const add = (): void => {
    const names = rows.at(-1)?.variables.map(([name]): Pair => [name, ''])
    onChange([...rows, { name: '', variables: names ?? [['', '']], isInUse: rows.length === 0 }])
  }
  return (
    <details open={rows.length > 0 || undefined}>
      <summary>Environments, such as dev and staging</summary>
      <div className="stack">
        <small className="muted">
          The variables of the one in use fill in {'${env:NAME}'} and {'${input:NAME}'} above. A command also gets them.
        </small>
        {rows.map((row, at) => (
          <div key={at} className="card stack" role="group" aria-label={`Environment ${at + 1}`}>
            <div className="row">
              <TextInput
                aria-label="Name of the environment"
                placeholder="staging"
                value={row.name}
                onChange={(name) => onChange(rows.with(at, { ...row, name }))}
              />
              <IconButton icon={X} label="Remove the environment" onClick={() => onChange(rows.toSpliced(at, 1))} />
            </div>
            <PairRows
              title="Variables"
              noun="variable"
              prefix={`${row.name.trim()}.`}
              value={row.variables}
              onChange={(variables) => onChange(rows.with(at, { ...row, variables }))}
            />
          </div>
        ))}
        <div className="row">
          <Button onClick={add}>
            <Plus /> Add an environment
          </Button>
        </div>
      </div>
    </details>
  )
}
