/** The padlock beside a text of the editor, by which the user says that it is a secret, or that it is none. */
import { Lock, LockOpen } from 'lucide-react'
import { createContext, type ReactNode, use } from 'react'
import { isSecretName } from '@shared/secrets'
import { call } from '../../bridge'
import { IconButton } from '../../ui/button'

export interface Secrecy {
  serverId: string | undefined
  /** What the user has said, by place. */
  marks: Record<string, boolean>
  /** The places where the engine would find a secret. Undefined while the settings are incomplete. */
  found: Set<string> | undefined
  mark(place: string, isSecret: boolean): void
}

/** Outside the editor there is none, and no padlock. */
export const SecrecyContext = createContext<Secrecy | undefined>(undefined)

export const holdsSecret = (text: string): boolean => text.includes('${secret:')

/** The marks once an argument is removed, since the later ones move up. */
export function withoutArgument(marks: Secrecy['marks'], removed: number): Secrecy['marks'] {
  return Object.fromEntries(
    Object.entries(marks).flatMap(([place, mark]) => {
      const position = Number(/^argument (\d+)$/.exec(place)?.[1] ?? 0)
      return position === removed ? [] : [[position > removed ? `argument ${position - 1}` : place, mark]]
    }),
  )
}

export function Padlock({
  place,
  label,
  value,
  onChange,
}: {
  place: string
  label: string
  value: string
  onChange: (value: string) => void
}): ReactNode {
  const secrecy = use(SecrecyContext)
  if (!secrecy) return null
  const { serverId, marks, found, mark } = secrecy
  const guess = found && value !== '' ? found.has(place) : isSecretName(place)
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
      onClick={() => void toggle()}
    />
  )
}
