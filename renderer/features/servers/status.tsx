import { Circle, CircleDashed, type LucideIcon, TriangleAlert, X } from 'lucide-react'
import type { ReactNode } from 'react'
import type { ConnectionState } from '@shared/ipc/connections'
import type { Server } from '@shared/server'

/** Each state has its own shape and its own word, so that colour is not needed to tell them apart. */
export function statusOf(server: Server, state: ConnectionState | undefined): { icon: ReactNode; word: string } {
  const icon = (Icon: LucideIcon, label: string, className: string, isFilled = false): ReactNode => (
    <Icon
      role="img"
      aria-label={label}
      className={`status-icon ${className}`}
      fill={isFilled ? 'currentColor' : 'none'}
    />
  )
  if (state?.phase === 'connected') return { icon: icon(Circle, 'connected', 'ok', true), word: state.transport ?? '' }
  if (state?.phase === 'connecting') return { icon: icon(CircleDashed, 'connecting', 'warn'), word: 'connecting' }
  if (state?.phase === 'failed') {
    const word = state.loss?.label ?? 'failed'
    return { icon: word === 'sign in' ? icon(TriangleAlert, 'needs sign-in', 'warn') : icon(X, 'failed', 'bad'), word }
  }
  return {
    icon: icon(Circle, 'not connected', 'muted'),
    word: server.disabled ? 'disabled' : server.transport === 'auto' ? 'http' : server.transport,
  }
}
