import type { ReactNode } from 'react'
import { Button, type IconButtonProps } from '../../ui/button'

/** A button that shows its label, or in a narrow window only its icon. */
export function ShrinkingButton({ icon: Icon, label, onClick }: IconButtonProps): ReactNode {
  return (
    <Button className="shrinking" aria-label={label} title={label} onClick={onClick}>
      <Icon />
      <span>{label}</span>
    </Button>
  )
}
