import type { ComponentProps, ReactNode } from 'react'

interface CheckProps {
  checked: boolean
  disabled?: boolean
  onChange: (isChecked: boolean) => void
  children: ReactNode
}

export function Check({ onChange, children, ...rest }: CheckProps): ReactNode {
  return (
    <label className="row check">
      <input type="checkbox" onChange={(event) => onChange(event.target.checked)} {...rest} />
      {children}
    </label>
  )
}

interface SelectProps<Value extends string> extends Omit<ComponentProps<'select'>, 'onChange' | 'value'> {
  value: Value
  options: ReadonlyArray<Value | readonly [value: Value, label: string]>
  onChange: (value: Value) => void
}

export function Select<Value extends string>({
  options,
  onChange,
  className = '',
  ...rest
}: SelectProps<Value>): ReactNode {
  return (
    <select className={`input ${className}`} onChange={(event) => onChange(event.target.value as Value)} {...rest}>
      {options.map((option, at) => {
        const [value, label] = typeof option === 'string' ? [option, option] : option
        return (
          <option key={at} value={value}>
            {label}
          </option>
        )
      })}
    </select>
  )
}

export function TextInput({
  onChange,
  className = '',
  ...rest
}: Omit<ComponentProps<'input'>, 'onChange'> & { onChange: (text: string) => void }): ReactNode {
  return <input className={`input ${className}`} onChange={(event) => onChange(event.target.value)} {...rest} />
}

/** Grows with its text. */
export function TextArea({
  onChange,
  className = '',
  ...rest
}: Omit<ComponentProps<'textarea'>, 'onChange'> & { onChange: (text: string) => void }): ReactNode {
  return <textarea className={`input mono ${className}`} onChange={(event) => onChange(event.target.value)} {...rest} />
}

export const MODIFIER = navigator.userAgent.includes('Mac') ? '⌘' : 'Ctrl'
