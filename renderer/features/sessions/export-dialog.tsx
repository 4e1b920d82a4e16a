import { type ReactNode, useState } from 'react'
import { countOf } from '@shared/format'
import type { ExportRequest } from '@shared/ipc/sessions'
import { call } from '../../bridge'
import { Dialog, Labelled, showDialog } from '../../ui/dialog'
import { Check, Select, TextArea } from '../../ui/inputs'
import { JobProgress } from '../../ui/job-progress'
import { Notice } from '../../ui/notice'
import { toast } from '../../ui/toast'
import { useLoaded } from '../../ui/use-loaded'
import { useTraffic } from '../traffic/store'
import { nameOf, useSessions } from './store'

type Part = 'all' | 'filter' | 'selected'

export const exportSession = (path: string, part: Part = 'all'): void =>
  showDialog(<ExportDialog path={path} initial={part} />)

function ExportDialog({ path, initial }: { path: string; initial: Part }): ReactNode {
  const { filter, selected, marked } = useTraffic()
  const isHttp = useSessions(({ list }) => list?.find((session) => session.path === path)?.server?.url !== undefined)
  const [part, setPart] = useState(initial)
  const [format, setFormat] = useState<ExportRequest['format']>('session')
  const [redactTokens, setTokens] = useState(true)
  const [paths, setPaths] = useState('')
  const indexes = selected?.session === path ? [...new Set([selected.index, ...marked])] : []
  const request: ExportRequest = {
    path,
    format,
    redactTokens,
    redactPaths: paths
      .split('\n')
      .map((line) => line.trim())
      .filter(Boolean),
    rows: { all: undefined, filter: { filter }, selected: { indexes } }[part],
  }
  const {
    value: redacted,
    error,
    isCurrent,
  } = useLoaded(JSON.stringify(request), () => call('sessions.previewExport', request))
  const parts: Array<[Part, string] | false> = [
    ['all', 'The whole session'],
    filter.trim() !== '' && ['filter', `Rows that pass ${filter}`],
    indexes.length > 0 && ['selected', countOf(indexes.length, 'selected row')],
  ]
  const run = async (): Promise<void> => {
    const target = await call('sessions.export', request, nameOf(path))
    if (target) toast('ok', `Exported to ${target}`)
  }
  return (
    <Dialog
      title={`Export ${nameOf(path)}`}
      width={620}
      footer={<JobProgress name={`export ${path}`} />}
      submit={{ label: 'Export…', run, isDisabled: error !== undefined || !isCurrent }}
    >
      <div className="columns">
        <Labelled
          label="What"
          hint={part === 'all' ? undefined : 'The handshake comes too, so that it can be replayed.'}
        >
          <Select value={part} options={parts.filter((option) => option !== false)} onChange={setPart} />
        </Labelled>
        <Labelled label="Format">
          <Select
            value={format}
            options={[['session', 'Session (.jsonl)'], ...(isHttp ? [['har', 'HTTP Archive (.har)'] as const] : [])]}
            onChange={setFormat}
          />
        </Labelled>
      </div>
      <Check checked={redactTokens} onChange={setTokens}>
        Redact values that look like keys and tokens, beside the secrets that Wirescope knows
      </Check>
      <Labelled label="Also redact these paths" hint="JSONPaths into each message, one on each line.">
        <TextArea placeholder="$.params.arguments.email" value={paths} onChange={setPaths} />
      </Labelled>
      {error ? (
        <Notice tone="bad">{error}</Notice>
      ) : (
        <div className="quoted stack" role="status" aria-label="What is redacted" aria-busy={!isCurrent}>
          <strong>
            {!redacted
              ? 'Looking for secrets…'
              : redacted.count === 0
                ? 'Nothing will be redacted.'
                : `${countOf(redacted.count, 'value')} will be redacted`}
          </strong>
          {redacted?.values.map(({ mark, hint, reason, count }) => (
            <div key={mark} className="row">
              <code className="ellipsis">
                {hint} → {mark}
              </code>
              <span className="spacer" />
              <small className="muted">
                {reason}, {countOf(count, 'time')}
              </small>
            </div>
          ))}
        </div>
      )}
    </Dialog>
  )
}
