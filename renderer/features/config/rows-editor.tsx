import { Plus, X } from 'lucide-react'
import { type ReactNode, use } from 'react'
import { isSecretName } from '@shared/secrets'
import { Button, IconButton } from '../../ui/button'
import type { Bound } from '../../ui/fields'
import { TextArea, TextInput } from '../../ui/inputs'
import { SecretInput } from '../secrets/secret-input'
import { Padlock, SecrecyContext } from './secrecy'

interface RowsProps<Row> extends Bound<Row[]> {
  /** What one row is called, such as "argument". */
  noun: string
  title: string
  onRemove?: (at: number) => void
}

interface RowListProps<Row> extends RowsProps<Row> {
  blank: Row
  children: (row: Row, set: (row: Row) => void, name: string) => ReactNode
}

function Rows<Row>({ noun, title, value: rows, onChange, onRemove, blank, children }: RowListProps<Row>): ReactNode {
  const remove = (at: number): void => {
    onRemove?.(at)
    onChange(rows.toSpliced(at, 1))
  }
  return (
    <div className="stack gap-4" role="group" aria-label={title}>
      <div className="row">
        <span className="field-title">{title}</span>
        <Button look="quiet" onClick={() => onChange([...rows, blank])}>
          <Plus /> Add {noun}
        </Button>
      </div>
      {rows.map((row, at) => (
        <div key={at} className="row">
          {children(row, (next) => onChange(rows.with(at, next)), `${noun} ${at + 1}`)}
          <IconButton icon={X} label={`Remove ${noun} ${at + 1}`} onClick={() => remove(at)} />
        </div>
      ))}
    </div>
  )
}

/** With `hasPadlocks`, each row can be marked as a secret, under a name such as "argument 2". */
export function TextRows({ hasPadlocks, ...props }: RowsProps<string> & { hasPadlocks?: boolean }): ReactNode {
  return (
    <Rows {...props} blank="">
      {(text, set, name) => (
        <>
          <TextArea aria-label={name} value={text} onChange={set} />
          {hasPadlocks && <Padlock place={name} label={name} value={text} onChange={set} />}
        </>
      )}
    </Rows>
  )
}

export type Pair = [name: string, value: string]

interface PairRowsProps extends RowsProps<Pair> {
  columns?: Pair
  /** A row is marked as a secret under its name, with this before it. */
  prefix?: string
}

export function PairRows({ columns = ['name', 'value'], prefix = '', ...props }: PairRowsProps): ReactNode {
  const marks = new Map(Object.entries(use(SecrecyContext)?.marks ?? {}))
  return (
    <Rows<Pair> {...props} blank={['', '']}>
      {([name, value], set, row) => (
        <>
          <TextInput
            className="mono pair-name"
            aria-label={`${row} ${columns[0]}`}
            placeholder={columns[0]}
            value={name}
            onChange={(next) => set([next, value])}
          />
          <SecretInput
            label={`${row} ${columns[1]}`}
            placeholder={columns[1]}
            isSecret={marks.get(prefix + name.trim()) ?? isSecretName(name)}
            value={value}
            onChange={(next) => set([name, next])}
          />
          <Padlock place={prefix + name.trim()} label={row} value={value} onChange={(next) => set([name, next])} />
        </>
      )}
    </Rows>
  )
}
