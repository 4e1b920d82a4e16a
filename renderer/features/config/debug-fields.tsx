import type { ReactNode } from 'react'
import { UserError } from '@shared/errors'
import { DEBUGGERS, type DebugSettings } from '@shared/server'
import { bindTo } from '../../ui/fields'
import { Select, TextInput } from '../../ui/inputs'

export type DebugTexts = Record<keyof DebugSettings, string>

export const debugTextsOf = ({ type, port, debugpyPath = '' }: DebugSettings = {}): DebugTexts => ({
  type: type ?? '',
  port: String(port ?? ''),
  debugpyPath,
})

export function debugSettingsOf(texts: DebugTexts): DebugSettings | undefined {
  const type = DEBUGGERS.find((known) => known === texts.type)
  const port = texts.port.trim()
  const debugpyPath = texts.debugpyPath.trim()
  if (port && !(/^[1-9]\d*$/.test(port) && Number(port) < 65536))
    throw new UserError('The debugger’s port must be a number from 1 to 65535.')
  const settings = { ...(type && { type }), ...(port && { port: Number(port) }), ...(debugpyPath && { debugpyPath }) }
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
