import type { ReactNode } from 'react'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { Editor } from '../../ui/editor'
import { MODIFIER } from '../../ui/inputs'
import { Notice } from '../../ui/notice'
import { useCommandKey } from '../../ui/use-key'
import { put, useScenarios } from './store'

export async function saveDraft(path: string): Promise<void> {
  const draft = useScenarios.getState().drafts[path]
  if (!draft) return
  await call('scenarios.write', path, draft.before, draft.text)
  const typedSince = useScenarios.getState().drafts[path]
  const hasMore = typedSince && typedSince.text !== draft.text
  put('drafts', path, hasMore ? { before: draft.text, text: typedSince.text } : undefined)
}

export function FileEditor({ path, text }: { path: string; text: string }): ReactNode {
  const draft = useScenarios(({ drafts }) => drafts[path])
  useCommandKey('s', () => saveDraft(path))
  const isOutdated = draft !== undefined && draft.before !== text && draft.text !== text
  return (
    <div className="pane">
      {isOutdated && (
        <div className="stack banners">
          <Notice
            tone="warn"
            action={<Button onClick={() => put('drafts', path, { ...draft, before: text })}>Keep mine</Button>}
          >
            The file has changed elsewhere since you began to type.
          </Notice>
        </div>
      )}
      <Editor
        label="Scenario file"
        language="yaml"
        text={draft?.text ?? text}
        onChange={(typed) =>
          put('drafts', path, typed === text ? undefined : { before: draft?.before ?? text, text: typed })
        }
      />
      {draft && (
        <div className="bar footer">
          <Button look="primary" disabled={isOutdated} onClick={() => saveDraft(path)}>
            Save <kbd aria-hidden>{MODIFIER} S</kbd>
          </Button>
          <Button onClick={() => put('drafts', path, undefined)}>Discard my changes</Button>
        </div>
      )}
    </div>
  )
}
