import { Eye, EyeOff, Plus, X } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { isSecretName } from '@shared/secrets'
import { hasVariable } from '@shared/variables'
import { Button, IconButton } from '../../ui/button'
import { TextArea, TextInput } from '../../ui/inputs'

interface RowsProps<Row> {
  /** In the singular: it names each row. */
  noun: string
  title: string
  rows: Row[]
  onChange: (rows: Row[]) => void
}

function Rows<Row>({
  noun,
  title,
  rows,
  onChange,
  blank,
  children,
}: RowsProps<Row> & {
  blank: Row
  children: (row: Row, set: (row: Row) => void, name: string) => ReactNode
}): ReactNode {
  return (
    <div className="stack rows-editor" role="group" aria-label={title}>
      <div className="row">
        <span>{title}</span>
        <Button look="quiet" onClick={() => onChange([...rows, blank])}>
          <Plus /> Add {noun}
        </Button>
      </div>
      {rows.map((row, at) => (
        <div key={at} className="row">
          {children(row, (next) => onChange(rows.with(at, next)), `${noun} ${at + 1}`)}
          <IconButton icon={X} label={`Remove ${noun} ${at + 1}`} onClick={() => onChange(rows.toSpliced(at, 1))} />
        </div>
      ))}
    </div>
  )
}

export function TextRows(props: RowsProps<string>): ReactNode {
  return (
    <Rows {...props} blank="">
      {(text, set, name) => <TextArea aria-label={name} value={text} onChange={set} />}
    </Rows>
  )
}

export type Pair = [name: string, value: string]

export function PairRows({ columns = ['name', 'value'], ...props }: RowsProps<Pair> & { columns?: Pair }): ReactNode {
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
            isSecret={isSecretName(name)}
            value={value}
            onChange={(next) => set([name, next])}
          />
        </>
      )}
    </Rows>
  )
}

interface SecretInputProps {
  label: string
  placeholder?: string
  isSecret: boolean
  value: string
  onChange: (value: string) => void
}

export function SecretInput({ label, isSecret, ...rest }: SecretInputProps): ReactNode {
  const [isShown, setShown] = useState(false)
  const canHide = isSecret && !hasVariable(rest.value)
  return (
    <span className="row spacer">
      <TextInput className="mono" aria-label={label} type={canHide && !isShown ? 'password' : 'text'} {...rest} />
      {canHide && (
        <IconButton
          icon={isShown ? EyeOff : Eye}
          label={isShown ? 'Hide' : 'Show'}
          onClick={() => setShown(!isShown)}
        />
      )}
    </span>
  )
}
