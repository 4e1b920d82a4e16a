import { Plus, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button, IconButton } from '../../ui/button'
import { bindTo, type Bound } from '../../ui/fields'
import { TextInput } from '../../ui/inputs'
import { Section } from '../../ui/layout'
import { type Pair, PairRows } from './rows-editor'

export interface EnvironmentRow {
  name: string
  variables: Pair[]
  /** Marks the row rather than its name, so that the environment stays in use when it is renamed. */
  isInUse?: boolean
}

export function EnvironmentRows({ value: rows, onChange }: Bound<EnvironmentRow[]>): ReactNode {
  const add = (): void => {
    const names = rows.at(-1)?.variables.map(([name]): Pair => [name, ''])
    onChange([...rows, { name: '', variables: names ?? [['', '']], isInUse: rows.length === 0 }])
  }
  return (
    <Section title="Environments, such as dev and staging" open={rows.length > 0 || undefined}>
      <small className="muted">
        The variables of the one in use fill in {'${env:NAME}'} and {'${input:NAME}'} above. A command also gets them.
      </small>
      {rows.map((row, at) => {
        const bind = bindTo(row, (changed) => onChange(rows.with(at, changed)))
        return (
          <div key={at} className="card stack" role="group" aria-label={`Environment ${at + 1}`}>
            <div className="row">
              <TextInput aria-label="Name of the environment" placeholder="staging" {...bind('name')} />
              <IconButton icon={X} label="Remove the environment" onClick={() => onChange(rows.toSpliced(at, 1))} />
            </div>
            <PairRows title="Variables" noun="variable" prefix={`${row.name.trim()}.`} {...bind('variables')} />
          </div>
        )
      })}
      <div className="row">
        <Button onClick={add}>
          <Plus /> Add an environment
        </Button>
      </div>
    </Section>
  )
}
