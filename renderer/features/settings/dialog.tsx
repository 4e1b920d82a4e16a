import { type ReactNode, useState } from 'react'
import { countOf, formatBytes } from '@shared/format'
import type { Settings } from '@shared/settings'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { Dialog, Labelled, showDialog } from '../../ui/dialog'
import { Select, TextInput } from '../../ui/inputs'
import { positiveIn } from '../../ui/number-text'
import { loadSessions, useSessions } from '../session/store'
import { changeSettings, loadSettings } from './store'

const NUMBERS = {
  timeout: 'Idle timeout, seconds',
  every: 'Check every, seconds',
  wait: 'Wait for, seconds',
  failures: 'Failures until unhealthy',
  days: 'Delete after, days',
  megabytes: 'Keep at most, MB',
}

export async function showSettings(): Promise<void> {
  const [settings] = await Promise.all([loadSettings(), loadSessions()])
  showDialog(<SettingsDialog settings={settings} />)
}

function SettingsDialog({ settings }: { settings: Settings }): ReactNode {
  const { health } = settings
  const [theme, setTheme] = useState(settings.theme)
  const [editor, setEditor] = useState(settings.editor ?? '')
  const [texts, setTexts] = useState<Record<keyof typeof NUMBERS, string>>({
    timeout: `${settings.timeoutSeconds}`,
    every: `${health.everySeconds}`,
    wait: `${health.timeoutSeconds}`,
    failures: `${health.failures}`,
    days: `${settings.keepDays ?? ''}`,
    megabytes: `${settings.keepMegabytes ?? ''}`,
  })
  const own = useSessions(({ list }) => list)?.filter(({ isOwn }) => isOwn) ?? []
  const field = (name: keyof typeof NUMBERS, placeholder?: string): ReactNode => (
    <Labelled label={NUMBERS[name]}>
      <TextInput
        placeholder={placeholder}
        value={texts[name]}
        onChange={(text) => setTexts({ ...texts, [name]: text })}
      />
    </Labelled>
  )
  const read = (name: keyof typeof NUMBERS): number | undefined =>
    positiveIn(texts[name], `“${NUMBERS[name]}”`, { isWhole: name === 'failures' })
  const run = (): Promise<void> =>
    changeSettings({
      theme,
      editor: editor.trim() || undefined,
      timeoutSeconds: read('timeout'),
      health: {
        everySeconds: read('every') ?? health.everySeconds,
        timeoutSeconds: read('wait') ?? health.timeoutSeconds,
        failures: read('failures') ?? health.failures,
      },
      keepDays: read('days'),
      keepMegabytes: read('megabytes'),
    })
  return (
    <Dialog title="Settings" submit={{ label: 'Save', run }}>
      <div className="columns">
        <Labelled label="Theme">
          <Select
            value={theme}
            options={[
              ['system', 'As the system'],
              ['light', 'Light'],
              ['dark', 'Dark'],
            ]}
            onChange={setTheme}
          />
        </Labelled>
        {field('timeout')}
      </div>
      <small className="muted">
        The timeout is for servers that have none of their own, from their next connection.
      </small>
      <Labelled
        label="Editor"
        hint="Opens a file:line of a stack trace. Left empty, VS Code and other editors are looked for."
      >
        <TextInput
          className="mono"
          placeholder="code --goto {file}:{line}:{column}"
          value={editor}
          onChange={setEditor}
        />
      </Labelled>
      <h3>Health checks</h3>
      <div className="columns">
        {field('every')}
        {field('wait')}
        {field('failures')}
      </div>
      <h3>Recordings</h3>
      <div className="row">
        <span className="spacer">
          {countOf(own.length, 'session')} on disk, {formatBytes(own.reduce((sum, { size }) => sum + size, 0))}
        </span>
        <Button disabled={!own[0]} onClick={() => own[0] && void call('files.reveal', own[0].path)}>
          Show the folder
        </Button>
      </div>
      <div className="columns">
        {field('days', 'never')}
        {field('megabytes', 'no limit')}
      </div>
      <small className="muted">
        The oldest are deleted for good, on saving and then hourly. A session stays if you have named it or given it
        rules, or if it was written in the last hour.
      </small>
    </Dialog>
  )
}
