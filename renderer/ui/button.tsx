import type { LucideIcon } from 'lucide-react'
import type { ComponentProps, ReactNode } from 'react'

interface ButtonProps extends ComponentProps<'button'> {
  look?: 'primary' | 'quiet' | 'danger'
}

export function Button({ look, className = '', ...rest }: ButtonProps): ReactNode {
  return <button type="button" className={`button ${look ?? ''} ${className}`} {...rest} />
}

interface IconButtonProps extends ComponentProps<'button'> {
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
