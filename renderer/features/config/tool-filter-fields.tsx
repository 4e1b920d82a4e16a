/** The editor's fields for the tools that the gateway may offer. */
import type { ReactNode } from 'react'
import { Check } from '../../ui/inputs'
import type { PartProps } from './fields'
import { TextRows } from './rows-editor'

export function ToolFilterFields({ fields: { includeTools, excludeTools }, bind }: PartProps): ReactNode {
  const setIncluded = bind('includeTools').onChange
  return (
    <details>
      <summary>Tools in the gateway</summary>
      <div className="stack">
        <small className="muted">In a name, * stands for any text. You can still call every tool by hand.</small>
        <TextRows
          title="Never offered"
          noun="withheld tool"
          rows={excludeTools}
          onChange={bind('excludeTools').onChange}
        />
        <Check checked={includeTools !== undefined} onChange={(isOn) => setIncluded(isOn ? [''] : undefined)}>
          Offer only the tools that I name
        </Check>
        {includeTools && <TextRows title="Offered" noun="offered tool" rows={includeTools} onChange={setIncluded} />}
      </div>
    </details>
  )
}
