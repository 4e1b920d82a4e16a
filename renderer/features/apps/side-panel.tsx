import { ChevronDown, ChevronUp } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { type AppState, describeAppNote, isTrouble } from '@shared/apps'
import { IconButton } from '../../ui/button'
import { Tabs } from '../../ui/tabs'

const TABS = ['Model sees', 'Console'] as const

function toneOf(note: AppState['notes'][number]): string {
  if (isTrouble(note)) return 'bad'
  return note.kind === 'console' ? '' : 'muted'
}

function Part({ title, text }: { title: string; text: string }): ReactNode {
  return (
    <div>
      <small className="muted">{title}</small>
      <pre>{text || '(nothing)'}</pre>
    </div>
  )
}

/** What the user does not see in the app: what a model is given, and what the app has logged. */
export function SidePanel({ state, isOpenAtFirst }: { state: AppState; isOpenAtFirst: boolean }): ReactNode {
  const { model, notes, csp } = state
  const [tab, setTab] = useState<(typeof TABS)[number]>('Model sees')
  const [isOpen, setOpen] = useState(isOpenAtFirst)
  const counts = { Console: notes.filter(isTrouble).length || undefined }
  const declared = Object.entries(csp)
    .filter(([, sources]) => sources.length > 0)
    .map(([list, sources]) => `${list}: ${sources.join(' ')}`)
  return (
    <aside className={`pane app-beside ${isOpen ? 'open' : ''}`} aria-label="Beside the app">
      <div className="bar">
        <div onClick={() => setOpen(true)}>
          <Tabs label="Beside the app" tabs={TABS} value={tab} counts={counts} onChange={setTab} />
        </div>
        <span className="spacer" />
        <IconButton
          icon={isOpen ? ChevronDown : ChevronUp}
          label={isOpen ? 'Fold' : 'Unfold'}
          onClick={() => setOpen(!isOpen)}
        />
      </div>
      {isOpen && (
        <div className="scroll padded stack" tabIndex={0}>
          {tab === 'Model sees' ? (
            <>
              <Part
                title="The tool’s content. Its structuredContent and _meta are for the app."
                text={model.result ?? '(the call is running)'}
              />
              {model.context !== undefined && <Part title="Context from the app" text={model.context} />}
              {model.messages.map((text, at) => (
                <Part key={at} title="A message from the app" text={text} />
              ))}
            </>
          ) : (
            <>
              <small className="muted">
                {declared.length > 0
                  ? `It may reach ${declared.join('; ')}`
                  : 'It declares no address, so it has no network.'}
              </small>
              {notes.map((note, at) => (
                <pre key={at} className={toneOf(note)}>
                  {describeAppNote(note)}
                </pre>
              ))}
            </>
          )}
        </div>
      )}
    </aside>
  )
}
