import { type ReactNode, useState } from 'react'
import { type ExportResult, MAY_MISS } from '@shared/export'
import { countOf } from '@shared/format'
import type { ExportRequest } from '@shared/ipc/sessions'
import { call } from '../../bridge'
import { Facts } from '../../ui/facts'
import { Checkbox, TextArea } from '../../ui/inputs'
import { Notice, Notices } from '../../ui/notice'
import { useLoaded } from '../../ui/use-loaded'
import { StayingList } from './staying-list'

interface Redaction {
  request: ExportRequest
  /** True once this very request has been previewed without an error. */
  isReady: boolean
  /** The choices of what to redact, and the preview. */
  fields: ReactNode
}

function describePreview({ count, spans }: ExportResult): string {
  if (spans) return `${countOf(spans.count, 'span')} will be written.`
  return count === 0 ? 'Nothing was recognised as a secret.' : `${countOf(count, 'value')} will be redacted`
}

export function useRedaction(
  what: Pick<ExportRequest, 'path' | 'format' | 'rows' | 'payloads'>,
  initialPaths: string[] = [],
): Redaction {
  const [redactTokens, setTokens] = useState(true)
  const [paths, setPaths] = useState(initialPaths.join('\n'))
  const redactPaths = paths
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean)
  // Paths lead into messages, and a span holds no part of a message but its payloads.
  const hasPaths = what.payloads !== false
  const request = { ...what, redactTokens, redactPaths: hasPaths ? redactPaths : [] }
  const { value, error, isCurrent } = useLoaded(JSON.stringify(request), () => call('sessions.previewExport', request))
  const { values: found = [], count = 0 } = value ?? {}
  const fields = (
    <>
      <Checkbox checked={redactTokens} onChange={setTokens}>
        Redact what looks like a password, key or token, beside the secrets that Wirescope knows
      </Checkbox>
      {hasPaths && (
        <TextArea
          label="Also redact these paths"
          hint="JSONPaths into each message, or places chosen below, one on each line."
          placeholder="$.params.arguments.email"
          value={paths}
          onChange={setPaths}
        />
      )}
      <Notices tone="warn" texts={value?.remarks.slice(0, 5)} />
      {error ? (
        <Notice tone="bad">{error}</Notice>
      ) : (
        <div className="quoted stack" role="status" aria-label="What is redacted" aria-busy={!isCurrent}>
          <strong>{value ? describePreview(value) : 'Looking for secrets…'}</strong>
          {found.length > 0 && (
            <div className="redacted-values" role="group" aria-label="Redacted values" tabIndex={0}>
              <Facts
                rows={found.map((one) => [`${one.hint} → ${one.mark}`, `${one.reason}, ${countOf(one.count, 'time')}`])}
              />
            </div>
          )}
          {count > found.length && <small className="muted">and {countOf(count - found.length, 'more value')}</small>}
        </div>
      )}
      {value?.staying && (
        <StayingList
          places={value.staying.filter(({ redact }) => !redactPaths.includes(redact))}
          more={(value.stayingCount ?? 0) - value.staying.length}
          onRedact={(choices) => setPaths([...redactPaths, ...choices].join('\n'))}
        />
      )}
      {value && <small className="muted">{MAY_MISS}</small>}
    </>
  )
  return { request, isReady: error === undefined && isCurrent, fields }
}
