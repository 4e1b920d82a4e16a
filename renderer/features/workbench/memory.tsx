import { X } from 'lucide-react'
import { type ReactNode, useEffect, useEffectEvent } from 'react'
import { formatClock, oneLine } from '@shared/format'
import { IconButton } from '../../ui/button'
import { askForText, Dialog, showDialog } from '../../ui/dialog'
import type { MenuItem } from '../../ui/menu'
import { changeMemory, keyOf, loadMemory, openSubject, type Subject, useWorkbench } from './store'

const DRAFT_MS = 400

/** Keeps what is typed for a subject, and gives the menu of its saved and earlier calls. */
export function useMemory(subject: Subject, text: string | undefined): { earlier: MenuItem[]; save: MenuItem } {
  const key = keyOf(subject)
  const memory = useWorkbench(({ memories }) => memories[key])
  const isTouched = useWorkbench(({ entries }) => entries[key] !== undefined)
  const load = useEffectEvent(() => loadMemory(subject))
  const keep = useEffectEvent(() => {
    if (isTouched && memory && text !== undefined && text !== memory.draft) void changeMemory(subject, { draft: text })
  })
  useEffect(() => {
    void load()
    return () => keep()
  }, [key])
  useEffect(() => {
    const timer = setTimeout(() => keep(), DRAFT_MS)
    return () => clearTimeout(timer)
  }, [text])

  const save = (name: string): Promise<void> => changeMemory(subject, { save: name, text: text ?? '' })
  const askForName = (): void => askForText({ title: 'Save this call', label: 'Name', action: 'Save', run: save })
  const { saved = [], earlier = [] } = memory ?? {}
  const when = (at: number): string =>
    new Date(at).toDateString() === new Date().toDateString()
      ? formatClock(at).slice(0, 8)
      : new Date(at).toLocaleDateString()
  return {
    earlier: [
      saved.length > 0 && 'Saved',
      ...saved.map(({ name, text: kept }) => ({ label: name, run: () => openSubject(subject, kept) })),
      saved.length > 0 && { label: 'Delete a saved call…', run: () => showDialog(<SavedCalls subject={subject} />) },
      earlier.length > 0 ? 'Earlier' : saved.length === 0 && 'Nothing has been sent yet.',
      ...earlier.map(({ at, text: sent }) => ({
        label: oneLine(sent.replace(/\s+/g, ' '), 70),
        hint: when(at),
        run: () => openSubject(subject, sent),
      })),
    ],
    save: { label: 'Save this call…', isDisabled: text === undefined, run: askForName },
  }
}

function SavedCalls({ subject }: { subject: Subject }): ReactNode {
  const saved = useWorkbench(({ memories }) => memories[keyOf(subject)]?.saved) ?? []
  return (
    <Dialog title="Saved calls">
      {saved.length === 0 && <p className="muted">None are left.</p>}
      {saved.map(({ name, text }) => (
        <div key={name} className="row">
          <strong>{name}</strong>
          <code className="muted ellipsis spacer">{oneLine(text)}</code>
          <IconButton icon={X} label={`Delete ${name}`} onClick={() => changeMemory(subject, { forget: name })} />
        </div>
      ))}
    </Dialog>
  )
}
