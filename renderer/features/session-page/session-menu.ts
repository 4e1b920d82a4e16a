import type { SessionSummary } from '@shared/sessions'
import { call } from '../../bridge'
import { askingItem, confirm } from '../../ui/dialog'
import type { MenuItem } from '../../ui/menu'
import { copy } from '../../ui/toast'
import { exportSession } from '../export/export-dialog'
import { saveAsTest } from '../export/test-dialog'
import { turnIntoScenario } from '../scenario/add-dialog'
import { changeNotes, loadSessions } from '../session/store'

async function remove(sessions: Array<{ path: string }>): Promise<void> {
  try {
    for (const { path } of sessions) await call('sessions.remove', path)
  } finally {
    await loadSessions()
  }
}

export function sessionMenu({ path, name, isOwn, server }: SessionSummary): MenuItem[] {
  const removeIt = (): Promise<void> => remove([{ path }])
  const rename = (next: string): Promise<void> => changeNotes(path, { name: next })
  const warning =
    'The session and its rules are deleted from disk, and any mock or replay of it is stopped. This cannot be undone.'
  return [
    askingItem('Rename…', { title: 'Rename the session', label: 'Name', initial: name, action: 'Rename', run: rename }),
    { label: 'Export…', run: () => exportSession(path) },
    { label: 'Save as a test…', run: () => saveAsTest(path) },
    { label: 'Turn into a scenario…', run: () => turnIntoScenario(path, server?.name ?? '') },
    { label: 'Copy its path', run: () => copy(path) },
    { label: 'Show in its folder', run: () => call('files.reveal', path) },
    isOwn
      ? { label: 'Delete…', isDangerous: true, run: () => confirm(`Delete ${name}?`, warning, 'Delete', removeIt) }
      : { label: 'Take off the list', run: removeIt },
  ]
}

/** Deletes the sessions that are folded under another. `what` counts them, as in "3 replays". */
export function deleteOthersItem(others: SessionSummary[], what: string): MenuItem {
  const ask = (): void =>
    confirm(`Delete ${what}?`, 'They are deleted from disk. This cannot be undone.', 'Delete', () => remove(others))
  return { label: `Delete the ${what}…`, isDangerous: true, run: ask }
}
