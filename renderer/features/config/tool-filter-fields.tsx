/** The editor's fields for the tools that the gateway may offer. */
import type { ReactNode } from 'react'
import { Checkbox } from '../../ui/inputs'
import type { PartProps } from './fields'
import { TextRows } from './rows-editor'

export function ToolFilterFields({ fields: { includeTools }, bind }: PartProps): ReactNode {
  const setIncluded = bind('includeTools').onChange
  return (
    <details>
      <summary>Tools in the gateway</summary>
      <div className="stack">
        <small className="muted">In a name, * stands for any text. You can still call every tool by hand.</small>
        <TextRows title="Never offered" noun="withheld tool" {...bind('excludeTools')} />
        <Checkbox checked={includeTools !== undefined} onChange={(isOn) => setIncluded(isOn ? [''] : undefined)}>
          Offer only the tools that I name
        </Checkbox>
        {includeTools && <TextRows title="Offered" noun="offered tool" value={includeTools} onChange={setIncluded} />}
      </div>
    </details>
  )
}
