import { Circle, CircleDashed, type LucideIcon, TriangleAlert, X } from 'lucide-react'
import type { ReactNode } from 'react'
import type { UpstreamState } from '@shared/hub'
import type { ConnectionState } from '@shared/ipc/connections'
import type { Server } from '@shared/server'

/** Each state has its own shape and its own word, so that colour is not needed to tell them apart. */
export interface Status {
  icon: ReactNode
  word: string
}

const SMALL_AND_BOLD = { width: 11, height: 11, strokeWidth: 3 }

const icon = (Icon: LucideIcon, label: string, tone: string, fill = 'none'): ReactNode => (
  <Icon role="img" aria-label={label} className={tone} style={SMALL_AND_BOLD} fill={fill} />
)

const up = (word: string): Status => ({ icon: icon(Circle, 'connected', 'ok', 'currentColor'), word })
const troubled = (word: string): Status => ({ icon: icon(TriangleAlert, 'in trouble', 'warn'), word })
const down = (word: string): Status => ({ icon: icon(X, 'failed', 'bad'), word })
const CONNECTING: Status = { icon: icon(CircleDashed, 'connecting', 'warn'), word: 'connecting' }

export const transportName = ({ transport }: Server): string => (transport === 'auto' ? 'http' : transport)

export function statusOf(server: Server, state: ConnectionState | undefined): Status {
  if (state?.phase === 'connected')
    return state.health === 'unhealthy' ? troubled('unhealthy') : up(state.transport ?? '')
  if (state?.phase === 'connecting') return CONNECTING
  if (state?.phase === 'failed') {
    const word = state.loss?.label ?? 'failed'
    return word === 'sign in' ? { icon: icon(TriangleAlert, 'needs sign-in', 'warn'), word } : down(word)
  }
  return { icon: icon(Circle, 'not connected', 'muted'), word: server.disabled ? 'disabled' : transportName(server) }
}

export function upstreamStatus({ phase, health, isBreakerOpen }: UpstreamState): Status {
  if (phase === 'connecting') return CONNECTING
  if (phase === 'down') return down('restarting')
  return isBreakerOpen ? troubled('breaker open') : up(health === 'healthy' ? health : 'connected')
}
