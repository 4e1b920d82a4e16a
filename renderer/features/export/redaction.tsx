import { type ReactNode, useState } from 'react'
import { countOf } from '@shared/format'
import type { ExportRequest } from '@shared/ipc/sessions'
import { call } from '../../bridge'
import { Labelled } from '../../ui/dialog'
import { Check, TextArea } from '../../ui/inputs'
import { Notice } from '../../ui/notice'
import { useLoaded } from '../../ui/use-loaded'

interface Redacting {
  request: ExportRequest
  /** The preview is of this request, and found nothing against it. */
  isReady: boolean
  /** The choices of what to redact, and the preview. */
  fields: ReactNode
}

export function useRedaction(what: Pick<ExportRequest, 'path' | 'format' | 'rows'>): Redacting {
  const [redactTokens, setTokens] = useState(true)
  const [paths, setPaths] = useState('')
  const redactPaths = paths
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean)
  const request = { ...what, redactTokens, redactPaths }
  const { value, error, isCurrent } = useLoaded(JSON.stringify(request), () => call('sessions.previewExport', request))
  const fields = (
    <>
      <Check checked={redactTokens} onChange={setTokens}>
        Redact what looks like a password, key or token, beside the secrets that Wirescope knows
      </Check>
      <Labelled label="Also redact these paths" hint="JSONPaths into each message, one on each line.">
        <TextArea placeholder="$.params.arguments.email" value={paths} onChange={setPaths} />
      </Labelled>
      <Remarks remarks={value?.remarks} />
      {error ? (
        <Notice tone="bad">{error}</Notice>
      ) : (
        <div className="quoted stack" role="status" aria-label="What is redacted" aria-busy={!isCurrent}>
          <strong>
            {!value
              ? 'Looking for secrets…'
              : value.count === 0
                ? 'Nothing will be redacted.'
                : `${countOf(value.count, 'value')} will be redacted`}
          </strong>
          {value?.values.map(({ mark, hint, reason, count }) => (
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
          {value && value.count > value.values.length && (
            <small className="muted">and {countOf(value.count - value.values.length, 'more value')}</small>
          )}
        </div>
      )}
    </>
  )
  return { request, isReady: error === undefined && isCurrent, fields }
}

export const Remarks = ({ remarks = [] }: { remarks?: string[] }): ReactNode =>
  remarks.slice(0, 5).map((remark) => (
    <Notice key={remark} tone="warn">
      {remark}
    </Notice>
  ))
