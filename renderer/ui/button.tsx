import type { LucideIcon } from 'lucide-react'
import type { ComponentProps, ReactNode } from 'react'

interface ButtonProps extends ComponentProps<'button'> {
  look?: 'primary' | 'quiet' | 'danger'
}

/**
 * A double click acts once: its second half would send again, or land on what has taken the button's place. Quiet
 * buttons add rows and step through things, so they take every click.
 */
export function Button({ look, className = '', onClick, ...rest }: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      className={`button ${look ?? ''} ${className}`}
      onClick={(event) => (event.detail > 1 && look !== 'quiet' ? event.preventDefault() : onClick?.(event))}
      {...rest}
    />
  )
}

export interface IconButtonProps extends ComponentProps<'button'> {
  icon: LucideIcon
  label: string
}

export function IconButton({ icon: Icon, label, ...rest }: IconButtonProps): ReactNode {
  return (
    <Button look="quiet" className="icon" aria-label={label} title={label} {...rest}>
      <Icon />
    </Button>
  )
}
