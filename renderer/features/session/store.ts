import { create } from 'zustand'
import { formatClock } from '@shared/format'
import type { SessionHeader } from '@shared/frame'
import type { NotesChange, SessionNotes } from '@shared/replay'
import type { Server } from '@shared/server'
import type { SessionSummary } from '@shared/sessions'
import { call, on } from '../../bridge'
import { toast } from '../../ui/toast'
import { loaderOf } from '../../ui/loader'
import { goTo } from '../../ui/place'

interface Sessions {
  /** Undefined until the list has been read. */
  list?: SessionSummary[]
  notes: Partial<Record<string, SessionNotes>>
}

export const useSessions = create<Sessions>(() => ({ notes: {} }))

export const loadSessions = loaderOf(
  () => call('sessions.list'),
  (list) => useSessions.setState({ list }),
)

export const sessionName = (path: string): string =>
  useSessions.getState().list?.find((session) => session.path === path)?.name ?? 'session'

/** The server that a session's header describes, if it has a command or an address. */
export function recordedServer(recorded: Partial<SessionHeader['server']>): Server | undefined {
  const { name, command, args, cwd, url, transport } = recorded
  if (command) return { name: name || 'server', transport: 'stdio', command, args, cwd }
  if (!url) return undefined
  return { name: name || 'server', transport: transport === 'sse' || transport === 'http' ? transport : 'auto', url }
}

const storeNotes = (path: string, taken: SessionNotes): void =>
  useSessions.setState(({ notes }) => ({ notes: { ...notes, [path]: taken } }))

export const loadNotes = async (path: string): Promise<void> => storeNotes(path, await call('sessions.notes', path))

export async function changeNotes(path: string, change: NotesChange): Promise<void> {
  const { remark, ...notes } = await call('sessions.change', path, change)
  storeNotes(path, notes)
  if (remark) toast('info', remark)
  if ('name' in change) await loadSessions()
}

on('sessions.changed', loadSessions)
window.addEventListener('focus', loadSessions)
void loadSessions()

export function formatShortTime(time: number): string {
  const date = new Date(time)
  return date.toDateString() === new Date().toDateString()
    ? formatClock(time).slice(0, 5)
    : date.toLocaleDateString('en', { month: 'short', day: 'numeric' })
}

/** Opens a session that may be too new to be in the list. */
export async function showSession(path: string): Promise<void> {
  await loadSessions()
  goTo({ kind: 'session', path })
}
