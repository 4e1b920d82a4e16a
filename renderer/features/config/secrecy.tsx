/** The padlock beside a field of the editor, with which the user says whether the field is a secret. */
import { Lock, LockOpen } from 'lucide-react'
import { createContext, type ReactNode, use } from 'react'
import { isSecretName } from '@shared/secrets'
import { call } from '../../bridge'
import { IconButton } from '../../ui/button'
import type { Bound } from '../../ui/fields'

export interface Secrecy {
  serverId: string | undefined
  /** Whether the user has marked a field as a secret, by the field's place in the server's settings. */
  marks: Record<string, boolean>
  /** Each text as the engine would save it, with its secrets taken out. Undefined while the settings are incomplete. */
  sealed: Array<[place: string, text: string]> | undefined
  mark(place: string, isSecret: boolean): void
}

/** Only the server editor provides this context, so rows elsewhere have no padlock. */
export const SecrecyContext = createContext<Secrecy | undefined>(undefined)

const holdsSecret = (text: string): boolean => text.includes('${secret:')

/** The marks once an argument is removed, since the later ones move up. */
export function withoutArgument(marks: Secrecy['marks'], removed: number): Secrecy['marks'] {
  const moved: Secrecy['marks'] = {}
  for (const [place, mark] of Object.entries(marks)) {
    const position = Number(/^argument (\d+)$/.exec(place)?.[1] ?? 0)
    if (position !== removed) moved[position > removed ? `argument ${position - 1}` : place] = mark
  }
  return moved
}

interface PadlockProps extends Bound<string> {
  place: string
  label: string
}

export function Padlock({ place, label, value, onChange }: PadlockProps): ReactNode {
  const secrecy = use(SecrecyContext)
  if (!secrecy) return null
  const { serverId, marks, sealed, mark } = secrecy
  const isFound = sealed?.some(([other, text]) => other === place && holdsSecret(text))
  const guess = isFound !== undefined && value !== '' ? isFound : isSecretName(place)
  const isSecret = holdsSecret(value) || (Object.hasOwn(marks, place) ? marks[place] === true : guess)
  const toggle = async (): Promise<void> => {
    if (serverId && holdsSecret(value)) {
      const plain = await call('secrets.reveal', serverId, value)
      onChange(holdsSecret(plain) ? plain.replace(/\$\{secret:[^{}]+\}/g, '') : plain)
    }
    mark(place, !isSecret)
  }
  return (
    <IconButton
      icon={isSecret ? Lock : LockOpen}
      label={`Keep ${label} secret`}
      title={
        isSecret ? 'A secret: kept apart, and masked. Click if it is none.' : 'Saved as it is. Click if it is a secret.'
      }
      className="icon padlock"
      aria-pressed={isSecret}
      onClick={toggle}
    />
  )
}
