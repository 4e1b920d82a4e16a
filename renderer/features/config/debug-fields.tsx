import type { ReactNode } from 'react'
import { UserError } from '@shared/errors'
import { DEBUGGERS, type DebugSettings } from '@shared/server'
import { Labelled } from '../../ui/dialog'
import { Select, TextInput } from '../../ui/inputs'

export type DebugTexts = Record<keyof DebugSettings, string>

export const debugTextsOf = ({ type, port, debugpyPath = '' }: DebugSettings = {}): DebugTexts => ({
  type: type ?? '',
  port: String(port ?? ''),
  debugpyPath,
})

export function debugSettingsOf(texts: DebugTexts): DebugSettings | undefined {
  const [type, port, debugpyPath] = [
    DEBUGGERS.find((known) => known === texts.type),
    texts.port.trim(),
    texts.debugpyPath.trim(),
  ]
  if (port && !(/^[1-9]\d*$/.test(port) && Number(port) < 65536))
    throw new UserError('The debugger’s port must be a number from 1 to 65535.')
  const settings = { ...(type && { type }), ...(port && { port: Number(port) }), ...(debugpyPath && { debugpyPath }) }
  return Object.keys(settings).length > 0 ? settings : undefined
}

export function DebugFields({
  value,
  onChange,
}: {
  value: DebugTexts
  onChange: (texts: DebugTexts) => void
}): ReactNode {
  const bind = (key: keyof DebugTexts): { value: string; onChange: (text: string) => void } => ({
    value: value[key],
    onChange: (text) => onChange({ ...value, [key]: text }),
  })
  return (
    <details>
      <summary>Debugger</summary>
      <div className="columns">
        <Labelled label="Kind">
          <Select<string>
            options={[
              ['', 'Tell from the command'],
              ['node', 'Node'],
              ['debugpy', 'Python (debugpy)'],
            ]}
            {...bind('type')}
          />
        </Labelled>
        <Labelled label="Port">
          <TextInput placeholder="9229 or 5678" {...bind('port')} />
        </Labelled>
        <Labelled label="debugpy program">
          <TextInput className="mono" placeholder="python -m debugpy" {...bind('debugpyPath')} />
        </Labelled>
      </div>
    </details>
  )
}
