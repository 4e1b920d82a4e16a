import type { LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button } from '../../ui/button'

interface ShrinkingButtonProps {
  icon: LucideIcon
  label: string
  onClick: () => void
}

/** A button that shows its label, or in a narrow window only its icon. */
export function ShrinkingButton({ icon: Icon, label, onClick }: ShrinkingButtonProps): ReactNode {
  return (
    <Button className="shrinking" aria-label={label} title={label} onClick={onClick}>
      <Icon />
      <span>{label}</span>
    </Button>
  )
}
