import { Eye, EyeOff } from 'lucide-react'
import { type ComponentProps, type ReactNode, useState } from 'react'
import { hasVariable } from '@shared/variables'
import { IconButton } from '../../ui/button'
import { TextInput } from '../../ui/inputs'

interface SecretInputProps extends ComponentProps<typeof TextInput> {
  label: string
  isSecret: boolean
  value: string
}

export function SecretInput({ label, isSecret, ...rest }: SecretInputProps): ReactNode {
  const [isShown, setShown] = useState(false)
  const canHide = isSecret && !hasVariable(rest.value)
  const toggle = (): void => setShown(!isShown)
  return (
    <span className="row spacer">
      <TextInput className="mono" aria-label={label} type={canHide && !isShown ? 'password' : 'text'} {...rest} />
      {canHide && <IconButton icon={isShown ? EyeOff : Eye} label={isShown ? 'Hide' : 'Show'} onClick={toggle} />}
    </span>
  )
}
