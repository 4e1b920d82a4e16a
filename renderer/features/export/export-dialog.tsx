import { type ReactNode, useState } from 'react'
import { countOf } from '@shared/format'
import type { ExportRequest } from '@shared/ipc/sessions'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { Dialog, showDialog } from '../../ui/dialog'
import { Checkbox, Select } from '../../ui/inputs'
import { JobProgress } from '../../ui/job-progress'
import { toast } from '../../ui/toast'
import { sessionName, useSessions } from '../session/store'
import { useTraffic } from '../traffic/store'
import { useRedaction } from './redaction'
import { saveAsTest } from './test-dialog'

type Part = 'all' | 'filter' | 'selected'

const FORMATS = [
  ['session', 'Session (.jsonl)'],
  ['har', 'HTTP Archive (.har)'],
  ['otlp', 'OpenTelemetry spans (.json)'],
] as const

export const exportSession = (path: string, part: Part = 'all'): void =>
  showDialog(<ExportDialog path={path} initial={part} />)

function ExportDialog({ path, initial }: { path: string; initial: Part }): ReactNode {
  const { filter, selected, marked } = useTraffic()
  const isHttp = useSessions(({ list }) => list?.find((session) => session.path === path)?.server?.url !== undefined)
  const [part, setPart] = useState(initial)
  const [format, setFormat] = useState<ExportRequest['format']>('session')
  const [payloads, setPayloads] = useState(false)
  const indexes = selected?.session === path ? [...new Set([selected.index, ...marked])] : []
  const rows = { all: undefined, filter: { filter }, selected: { indexes } }[part]
  const isSpans = format === 'otlp'
  const { request, isReady, fields } = useRedaction({ path, format, ...(isSpans ? { payloads } : { rows }) })
  const parts: Array<[Part, string] | false> = [
    ['all', 'The whole session'],
    filter.trim() !== '' && ['filter', `Rows that pass ${filter}`],
    indexes.length > 0 && ['selected', countOf(indexes.length, 'selected row')],
  ]
  const run = async (): Promise<void> => {
    const written = await call('sessions.export', request, sessionName(path))
    if (!written) return
    toast('ok', `Exported to ${written.target}${written.rulesFile ? ', with its name and rules beside it' : ''}`)
    for (const remark of written.remarks.slice(0, 2)) toast('warn', remark)
  }
  return (
    <Dialog
      title={`Export ${sessionName(path)}`}
      width={620}
      footer={
        <>
          {!isSpans && <Button onClick={() => saveAsTest(path, request.redactPaths)}>Save as a test…</Button>}
          <JobProgress name={`export ${path}`} />
        </>
      }
      submit={{ label: 'Export…', run, isDisabled: !isReady }}
    >
      <div className="columns">
        <Select
          label="Format"
          value={format}
          options={FORMATS.filter(([name]) => name !== 'har' || isHttp)}
          onChange={setFormat}
        />
        {!isSpans && (
          <Select
            label="What"
            hint={part === 'all' ? undefined : 'The handshake comes too, so that it can be replayed.'}
            value={part}
            options={parts.filter((option) => option !== false)}
            onChange={setPart}
          />
        )}
      </div>
      {isSpans && (
        <Checkbox checked={payloads} onChange={setPayloads}>
          Include the tools’ arguments and results
        </Checkbox>
      )}
      {fields}
    </Dialog>
  )
}
