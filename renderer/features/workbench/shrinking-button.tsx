import type { LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button } from '../../ui/button'

/** Its label, or in a narrow window its icon. */
export function ShrinkingButton({
  icon: Icon,
  label,
  onClick,
}: {
  icon: LucideIcon
  label: string
  onClick: () => void
}): ReactNode {
  return (
    <Button className="shrinking" aria-label={label} title={label} onClick={onClick}>
      <Icon />
      <span>{label}</span>
    </Button>
  )
}
