import { create } from 'zustand'
import type { Mock } from '@shared/ipc/replay'
import type { NotesChange, SessionNotes } from '@shared/replay'
import type { SessionSummary } from '@shared/sessions'
import { call, on, withEngine } from '../../bridge'

interface Sessions {
  /** Undefined until the list has been read. */
  list?: SessionSummary[]
  notes: Partial<Record<string, SessionNotes>>
  mocks: Mock[]
}

export const useSessions = create<Sessions>(() => ({ notes: {}, mocks: [] }))

export const loadSessions = async (): Promise<void> => useSessions.setState({ list: await call('sessions.list') })

export const nameOf = (path: string): string =>
  useSessions.getState().list?.find((session) => session.path === path)?.name ?? 'session'

const takeNotes = (path: string, taken: SessionNotes): void =>
  useSessions.setState(({ notes }) => ({ notes: { ...notes, [path]: taken } }))

export const loadNotes = async (path: string): Promise<void> => takeNotes(path, await call('sessions.notes', path))

export async function changeNotes(path: string, change: NotesChange): Promise<void> {
  takeNotes(path, await call('sessions.change', path, change))
  if ('name' in change) await loadSessions()
}

on('sessions.changed', () => void loadSessions())
on('mocks.changed', (mocks) => useSessions.setState({ mocks }))
window.addEventListener('focus', () => void loadSessions())
void loadSessions()
withEngine(() => call('mocks.list').then((mocks) => useSessions.setState({ mocks })))
