import { Bug, Maximize2, Minimize2, RotateCw, Settings2, Square } from 'lucide-react'
import { type ReactNode, useState, useSyncExternalStore } from 'react'
import type { AppAsk, AppSource, AppState } from '@shared/apps'
import { call } from '../../bridge'
import { Button, IconButton } from '../../ui/button'
import { DARK_SCHEME, onSchemeChange } from '../../ui/color-scheme'
import { toggled } from '../../ui/fields'
import { Checkbox } from '../../ui/inputs'
import { Truncated } from '../../ui/layout'
import { Empty, Notice } from '../../ui/notice'
import { changeSettings, useSettings } from '../settings/store'
import { SidePanel } from './side-panel'
import { useApp, useApps } from './store'
import { Switches } from './switches'

export interface AppViewProps {
  uri: string
  source: AppSource
  /** The app starts anew when this changes. Undefined while its server is not connected. */
  run: string | undefined
  /** Given only while the tool call runs. */
  onCancel?: () => void
}

const WANTS: Record<AppAsk['kind'], string> = {
  message: 'The app wants to say this to the model, in your name:',
  context: 'The app wants the model to know this:',
  link: 'The app wants to open this in your browser:',
  download: 'The app wants to save:',
  permission: 'The app wants to use:',
}

function useAlwaysRun(source: AppSource): [isRemembered: boolean, checkbox: ReactNode] {
  const ids = useSettings(({ settings }) => settings?.runsAppsOf) ?? []
  if (!('serverId' in source)) return [false, null]
  const { serverId } = source
  const change = (): Promise<void> => changeSettings({ runsAppsOf: toggled(ids, serverId) })
  return [
    ids.includes(serverId),
    <Checkbox key="always" checked={ids.includes(serverId)} onChange={change}>
      Always run this server’s apps
    </Checkbox>,
  ]
}

export default function AppView({ uri, source, run, onCancel }: AppViewProps): ReactNode {
  const owner = 'serverId' in source ? source.serverId : source.session
  const [isRemembered, checkbox] = useAlwaysRun(source)
  const { allowed, reloads, look: chosen } = useApps()
  const isAllowed = allowed.includes(owner) || isRemembered
  const [hasSwitches, setSwitches] = useState(false)
  const windowTheme = useSyncExternalStore(onSchemeChange, () => (DARK_SCHEME.matches ? 'dark' : 'light'))
  const look = { ...chosen, theme: chosen.theme === 'window' ? windowTheme : chosen.theme }
  const { state, error } = useApp(source, isAllowed && run ? `${run} ${reloads} ${look.streamsInput}` : undefined, look)
  const [isWide, setWide] = useState(false)

  if (!isAllowed)
    return (
      <Empty title="This tool has an app">
        <code>{uri}</code>
        <p>
          It is code from the {'serverId' in source ? 'server' : 'session'}. It runs apart from Wirescope, and reaches
          only the addresses that it declares.
        </p>
        <Button look="primary" onClick={() => useApps.setState({ allowed: [...allowed, owner] })}>
          Run the app
        </Button>
        {checkbox}
      </Empty>
    )
  const { id = '', phase, mode = 'inline' } = state ?? {}
  const isUp = state !== undefined && phase !== 'stopped'
  const isLarge = isWide || mode === 'fullscreen'
  const whyNotRunning = state ? 'The app is stopped.' : !error && 'Reading the app…'
  const reload = (): void => useApps.setState({ reloads: reloads + 1 })
  const toggleSwitches = (): void => setSwitches(!hasSwitches)
  const shrink = (): void => {
    setWide(false)
    if (mode !== 'inline') void call('apps.mode', id, 'inline')
  }
  return (
    <section className={`pane app ${isLarge ? 'large' : mode}`} aria-label="App">
      <div className="bar gap-2">
        <Truncated as="code" className="muted" text={uri} />
        <span className="spacer" />
        {onCancel && <Button onClick={onCancel}>Cancel the call</Button>}
        <IconButton icon={Settings2} label="Switches" aria-pressed={hasSwitches} onClick={toggleSwitches} />
        <IconButton icon={Bug} label="DevTools" disabled={!isUp} onClick={() => call('apps.devtools', id)} />
        <IconButton icon={RotateCw} label="Reload the app" disabled={!run} onClick={reload} />
        <IconButton icon={Square} label="Stop the app" disabled={!isUp} onClick={() => call('apps.close', id)} />
        {isLarge || mode === 'pip' ? (
          <IconButton icon={Minimize2} label="Put the app back" onClick={shrink} />
        ) : (
          <IconButton icon={Maximize2} label="Give the app more room" onClick={() => setWide(true)} />
        )}
      </div>
      {hasSwitches && <Switches state={state}>{checkbox}</Switches>}
      <div className="pane app-body">
        <div className="pane">
          <div className="stack app-notices">
            {error && <Notice tone="bad">{error}</Notice>}
            {state && <AppNotices state={state} />}
          </div>
          {isUp ? (
            <div className="app-place" />
          ) : (
            <Empty>{run ? whyNotRunning : 'The app starts when its server is connected.'}</Empty>
          )}
        </div>
        {state && mode !== 'pip' && <SidePanel state={state} isOpenAtFirst={isLarge} key={String(isLarge)} />}
      </div>
    </section>
  )
}

function AppNotices({ state: { id, phase, problem, warning, asks } }: { state: AppState }): ReactNode {
  const [ask] = asks
  const button = (label: string, verdict: 'yes' | 'always' | 'no'): ReactNode => (
    <Button onClick={() => call('apps.decide', id, ask?.id ?? 0, verdict)}>{label}</Button>
  )
  return (
    <>
      {warning && <Notice tone="info">{warning}</Notice>}
      {problem && <Notice tone="warn">{problem}</Notice>}
      {phase === 'busy' && (
        <Notice tone="bad" action={<Button onClick={() => call('apps.close', id)}>Stop it</Button>}>
          The app does not respond.
        </Notice>
      )}
      {ask && (
        <div className="card stack gap-6 app-ask" role="group" aria-label="The app asks" key={ask.id}>
          <p>{WANTS[ask.kind]}</p>
          <pre tabIndex={0}>{ask.text || '(nothing)'}</pre>
          <div className="row">
            {button('Allow', 'yes')}
            {ask.kind === 'context' && button('Allow all', 'always')}
            {button('Refuse', 'no')}
            {asks.length > 1 && <small className="muted">{asks.length - 1} more</small>}
          </div>
        </div>
      )}
    </>
  )
}
