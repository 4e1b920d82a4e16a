import type { ComponentProps, ReactNode } from 'react'

interface CheckboxProps {
  checked: boolean
  disabled?: boolean
  onChange: (isChecked: boolean) => void
  children: ReactNode
}

export function Checkbox({ onChange, children, ...rest }: CheckboxProps): ReactNode {
  return (
    <label className="row check">
      <input type="checkbox" onChange={(event) => onChange(event.target.checked)} {...rest} />
      {children}
    </label>
  )
}

interface LabelProps {
  /** Stands above the control. Without it, the control is drawn bare. */
  label?: string
  hint?: string
}

export function Labelled({ label, hint, children }: LabelProps & { children: ReactNode }): ReactNode {
  if (label === undefined) return children
  return (
    <div className="stack labelled">
      <label className="stack">
        <span className="field-title">{label}</span>
        {children}
      </label>
      {hint && <small className="muted">{hint}</small>}
    </div>
  )
}

type ControlProps<Tag extends 'input' | 'textarea' | 'select', Value = string> = LabelProps &
  Omit<ComponentProps<Tag>, 'onChange'> & { onChange: (value: Value) => void }

type SelectProps<Value extends string> = ControlProps<'select', Value> & {
  value: Value
  /** A list of values, some with a label, or the labels by value. */
  options: ReadonlyArray<Value | readonly [value: Value, label: string]> | Partial<Record<Value, string>>
}

export function Select<Value extends string>(props: SelectProps<Value>): ReactNode {
  const { label, hint, options, onChange, className = '', ...rest } = props
  const listed: Array<string | [string, string]> = Array.isArray(options) ? options : Object.entries(options)
  const pairs = listed.map((option) => (typeof option === 'string' ? [option, option] : option))
  return (
    <Labelled label={label} hint={hint}>
      <select className={`input ${className}`} onChange={(event) => onChange(event.target.value as Value)} {...rest}>
        {pairs.map(([value, text], at) => (
          <option key={at} value={value}>
            {text}
          </option>
        ))}
      </select>
    </Labelled>
  )
}

export function TextInput({ label, hint, onChange, className = '', ...rest }: ControlProps<'input'>): ReactNode {
  return (
    <Labelled label={label} hint={hint}>
      <input className={`input ${className}`} onChange={(event) => onChange(event.target.value)} {...rest} />
    </Labelled>
  )
}

/** A text area that grows with its text. */
export function TextArea({ label, hint, onChange, className = '', ...rest }: ControlProps<'textarea'>): ReactNode {
  return (
    <Labelled label={label} hint={hint}>
      <textarea className={`input mono ${className}`} onChange={(event) => onChange(event.target.value)} {...rest} />
    </Labelled>
  )
}

export const MODIFIER = navigator.userAgent.includes('Mac') ? '⌘' : 'Ctrl'
