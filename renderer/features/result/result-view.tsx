import { Check, Copy, Download, X } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { formatDuration } from '@shared/format'
import type { Presented } from '@shared/presented'
import { ProblemText } from '../../ui/diagnosis'
import { IconButton } from '../../ui/button'
import { DocView, saveDoc, shortText } from '../../ui/doc-view'
import { DiffEditor } from '../../ui/editor'
import { Notice } from '../../ui/notice'
import { Tabs } from '../../ui/tabs'
import { copy } from '../../ui/toast'
import { BlockView } from './block-view'

type View = 'App' | 'Result' | 'Raw' | 'Changes'

const NO_RESULT: Presented = { status: 'result', isError: false, blocks: [] }

/** A lone text is compared as text, since its line breaks are escapes in the JSON. */
function comparable({ blocks: [first, ...others], raw }: Presented): string | undefined {
  return shortText(first && 'doc' in first && others.length === 0 ? first.doc : raw)
}

interface ResultViewProps {
  /** The name that a saved file gets. */
  name: string
  /** Absent while the call of a tool with an app runs. Then `pending` is shown in its place. */
  result: Presented | undefined
  pending?: ReactNode
  app?: ReactNode
  previous?: Presented
  onResource?: (uri: string) => void
}

export function ResultView(props: ResultViewProps): ReactNode {
  const { name, result = NO_RESULT, pending, app, previous, onResource } = props
  const [wanted, setView] = useState<View>('App')
  const { raw, validation, blocks, message, status, isError, tookMs } = result
  const before = previous && comparable(previous)
  const after = comparable(result)
  const hasChanges = before !== undefined && after !== undefined && before !== after
  const views = ([app && 'App', 'Result', raw && 'Raw', hasChanges && 'Changes'] as const).filter((tab): tab is View =>
    Boolean(tab),
  )
  const view = views.includes(wanted) ? wanted : 'Result'
  const faults = validation?.problems ?? []
  return (
    <>
      <div className="bar gap-6 result-bar">
        <Tabs label="Result view" tabs={views} value={view} onChange={setView} />
        <span className="spacer" />
        {validation && !validation.unchecked && (
          <span className={`row verdict ${faults.length > 0 ? 'bad' : 'ok'}`}>
            {faults.length > 0 ? <X /> : <Check />}
            <span className="ellipsis">{faults.length > 0 ? 'breaks' : 'matches'} outputSchema</span>
          </span>
        )}
        {tookMs !== undefined && <span className="muted unbroken took">{formatDuration(tookMs)}</span>}
        {raw && 'text' in raw && <IconButton icon={Copy} label="Copy the result" onClick={() => copy(raw.text)} />}
        {raw && <IconButton icon={Download} label="Save the result" onClick={() => saveDoc(`${name}.json`, raw)} />}
      </div>
      {app && (
        <div className="pane" hidden={view !== 'App'}>
          {app}
        </div>
      )}
      {view === 'Result' && pending}
      {view === 'Raw' && raw && <DocView label="Raw result" doc={raw} />}
      {view === 'Changes' && <DiffEditor before={before ?? ''} after={after ?? ''} />}
      {view === 'Result' && !pending && (
        <div className="scroll padded stack blocks" tabIndex={0}>
          {message && (
            <Notice tone={isError ? 'bad' : 'info'}>
              <ProblemText text={message} />
            </Notice>
          )}
          {isError && status === 'result' && <Notice tone="bad">The tool reported an error (isError).</Notice>}
          {validation?.unchecked && <Notice tone="info">{validation.unchecked}</Notice>}
          {faults.length > 0 && (
            <Notice tone="warn">
              {faults
                .slice(0, 10)
                .map(({ pointer, message: fault }) => `${pointer && `${pointer}: `}${fault}`)
                .join('\n')}
            </Notice>
          )}
          {blocks.map((block, at) => (
            <BlockView key={at} name={name} block={block} onResource={onResource} />
          ))}
        </div>
      )}
    </>
  )
}
