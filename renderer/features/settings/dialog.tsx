import { type ReactNode, useState } from 'react'
import { countOf, formatBytes } from '@shared/format'
import type { Settings } from '@shared/settings'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { Dialog, showDialog } from '../../ui/dialog'
import { bindTo, useNumberField } from '../../ui/fields'
import { Select, TextInput } from '../../ui/inputs'
import { loadSessions, useSessions } from '../session/store'
import { changeSettings, loadSettings } from './store'

export async function showSettings(): Promise<void> {
  const [settings] = await Promise.all([loadSettings(), loadSessions()])
  showDialog(<SettingsDialog settings={settings} />)
}

function SettingsDialog({ settings }: { settings: Settings }): ReactNode {
  const { health } = settings
  const [fields, setFields] = useState({ theme: settings.theme, editor: settings.editor ?? '' })
  const bind = bindTo(fields, setFields)
  const timeout = useNumberField('Idle timeout, seconds', settings.timeoutSeconds)
  const every = useNumberField('Check every, seconds', health.everySeconds)
  const wait = useNumberField('Wait for, seconds', health.timeoutSeconds)
  const failures = useNumberField('Failures until unhealthy', health.failures, { isWhole: true })
  const days = useNumberField('Delete after, days', settings.keepDays, { placeholder: 'never' })
  const megabytes = useNumberField('Keep at most, MB', settings.keepMegabytes, { placeholder: 'no limit' })
  const own = useSessions(({ list }) => list)?.filter(({ isOwn }) => isOwn) ?? []
  const run = (): Promise<void> =>
    changeSettings({
      theme: fields.theme,
      editor: fields.editor.trim() || undefined,
      timeoutSeconds: timeout.read(),
      health: {
        everySeconds: every.read() ?? health.everySeconds,
        timeoutSeconds: wait.read() ?? health.timeoutSeconds,
        failures: failures.read() ?? health.failures,
      },
      keepDays: days.read(),
      keepMegabytes: megabytes.read(),
    })
  return (
    <Dialog title="Settings" submit={{ label: 'Save', run }}>
      <div className="columns">
        <Select label="Theme" options={{ system: 'As the system', light: 'Light', dark: 'Dark' }} {...bind('theme')} />
        {timeout.input}
      </div>
      <small className="muted">
        The timeout is for servers that have none of their own, from their next connection.
      </small>
      <TextInput
        label="Editor"
        hint="Opens a file:line of a stack trace. Left empty, VS Code and other editors are looked for."
        className="mono"
        placeholder="code --goto {file}:{line}:{column}"
        {...bind('editor')}
      />
      <h3>Health checks</h3>
      <div className="columns">
        {every.input}
        {wait.input}
        {failures.input}
      </div>
      <h3>Recordings</h3>
      <div className="row">
        <span className="spacer">
          {countOf(own.length, 'session')} on disk, {formatBytes(own.reduce((sum, { size }) => sum + size, 0))}
        </span>
        <Button disabled={!own[0]} onClick={() => own[0] && call('files.reveal', own[0].path)}>
          Show the folder
        </Button>
      </div>
      <div className="columns">
        {days.input}
        {megabytes.input}
      </div>
      <small className="muted">
        The oldest are deleted for good, on saving and then hourly. A session stays if you have named it or given it
        rules, or if it was written in the last hour.
      </small>
    </Dialog>
  )
}
