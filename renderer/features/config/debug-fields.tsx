import type { ReactNode } from 'react'
import { DEBUGGERS, type DebugSettings } from '@shared/server'
import { bindTo, parsePort } from '../../ui/fields'
import { Select, TextInput } from '../../ui/inputs'

export type DebugTexts = Record<keyof DebugSettings, string>

export const debugTextsOf = ({ type, port, debugpyPath = '' }: DebugSettings = {}): DebugTexts => ({
  type: type ?? '',
  port: String(port ?? ''),
  debugpyPath,
})

export function debugSettingsOf(texts: DebugTexts): DebugSettings | undefined {
  const type = DEBUGGERS.find((known) => known === texts.type)
  const port = parsePort(texts.port.trim(), 'The debugger’s port')
  const debugpyPath = texts.debugpyPath.trim()
  const settings = { ...(type && { type }), ...(port && { port }), ...(debugpyPath && { debugpyPath }) }
  return Object.keys(settings).length > 0 ? settings : undefined
}

interface DebugFieldsProps {
  value: DebugTexts
  onChange: (texts: DebugTexts) => void
}

export function DebugFields({ value, onChange }: DebugFieldsProps): ReactNode {
  const bind = bindTo(value, onChange)
  return (
    <details>
      <summary>Debugger</summary>
      <div className="columns">
        <Select<string>
          label="Kind"
          options={{ '': 'Tell from the command', node: 'Node', debugpy: 'Python (debugpy)' }}
          {...bind('type')}
        />
        <TextInput label="Port" placeholder="9229 or 5678" {...bind('port')} />
        <TextInput label="debugpy program" className="mono" placeholder="python -m debugpy" {...bind('debugpyPath')} />
      </div>
    </details>
  )
}
