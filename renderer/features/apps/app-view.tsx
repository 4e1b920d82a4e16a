import { Bug, Maximize2, Minimize2, RotateCw, Settings2, Square } from 'lucide-react'
import { type ReactNode, useState, useSyncExternalStore } from 'react'
import type { AppAsk, AppSource, AppState } from '@shared/apps'
import { call } from '../../bridge'
import { Button, IconButton } from '../../ui/button'
import { Check } from '../../ui/inputs'
import { Empty, Notice } from '../../ui/notice'
import { changeSettings, useSettings } from '../settings/store'
import { Beside } from './beside'
import { useApp, useApps } from './store'
import { Switches } from './switches'

export interface AppViewProps {
  uri: string
  source: AppSource
  /** The app starts anew when this changes. Undefined while its server is not connected. */
  run: string | undefined
  /** Set while the call runs. */
  onCancel?: () => void
}

const DARK = matchMedia('(prefers-color-scheme: dark)')
const followTheme = (onChange: () => void): (() => void) => (
  DARK.addEventListener('change', onChange),
  () => DARK.removeEventListener('change', onChange)
)

const WANTS: Record<AppAsk['kind'], string> = {
  message: 'The app wants to say this to the model, in your name:',
  context: 'The app wants the model to know this:',
  link: 'The app wants to open this in your browser:',
  download: 'The app wants to save:',
  permission: 'The app wants to use:',
}

function useRemembered(source: AppSource): [isRemembered: boolean, checkbox: ReactNode] {
  const ids = useSettings(({ settings }) => settings?.runsAppsOf) ?? []
  if (!('serverId' in source)) return [false, null]
  const { serverId } = source
  const change = (isOn: boolean): void =>
    void changeSettings({ runsAppsOf: [...ids.filter((id) => id !== serverId), ...(isOn ? [serverId] : [])] })
  return [
    ids.includes(serverId),
    <Check key="always" checked={ids.includes(serverId)} onChange={change}>
      Always run this server’s apps
    </Check>,
  ]
}

export default function AppView({ uri, source, run, onCancel }: AppViewProps): ReactNode {
  const owner = 'serverId' in source ? source.serverId : source.session
  const [isRemembered, checkbox] = useRemembered(source)
  const isAllowed = useApps(({ allowed }) => allowed.includes(owner)) || isRemembered
  const reloads = useApps((apps) => apps.reloads)
  const [hasSwitches, setSwitches] = useState(false)
  const chosen = useApps(({ look }) => look)
  const isDark = useSyncExternalStore(followTheme, () => DARK.matches)
  const look = { ...chosen, theme: chosen.theme ?? (isDark ? 'dark' : 'light') }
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
        <Button look="primary" onClick={() => useApps.setState(({ allowed }) => ({ allowed: [...allowed, owner] }))}>
          Run the app
        </Button>
        {checkbox}
      </Empty>
    )
  const { id = '', phase, mode = 'inline' } = state ?? {}
  const isUp = state !== undefined && phase !== 'stopped'
  const isLarge = isWide || mode === 'fullscreen'
  const shrink = (): void => (setWide(false), void (mode !== 'inline' && call('apps.mode', id, 'inline')))
  return (
    <section className={`pane app ${isLarge ? 'large' : mode}`} aria-label="App">
      <div className="bar">
        <code className="ellipsis muted" title={uri}>
          {uri}
        </code>
        <span className="spacer" />
        {onCancel && <Button onClick={onCancel}>Cancel the call</Button>}
        <IconButton
          icon={Settings2}
          label="Switches"
          aria-pressed={hasSwitches}
          onClick={() => setSwitches(!hasSwitches)}
        />
        <IconButton icon={Bug} label="DevTools" disabled={!isUp} onClick={() => void call('apps.devtools', id)} />
        <IconButton
          icon={RotateCw}
          label="Reload the app"
          disabled={!run}
          onClick={() => useApps.setState({ reloads: reloads + 1 })}
        />
        <IconButton icon={Square} label="Stop the app" disabled={!isUp} onClick={() => void call('apps.close', id)} />
        {isLarge || mode === 'pip' ? (
          <IconButton icon={Minimize2} label="Put the app back" onClick={shrink} />
        ) : (
          <IconButton icon={Maximize2} label="Give the app more room" onClick={() => setWide(true)} />
        )}
      </div>
      {hasSwitches && <Switches state={state}>{checkbox}</Switches>}
      <div className="app-body">
        <div className="pane">
          <div className="stack app-notices">
            {error && <Notice tone="bad">{error}</Notice>}
            {state && <Notices state={state} />}
          </div>
          {isUp ? (
            <div className="app-place" />
          ) : (
            <Empty>
              {!run
                ? 'The app starts when its server is connected.'
                : state
                  ? 'The app is stopped.'
                  : !error && 'Reading the app…'}
            </Empty>
          )}
        </div>
        {state && mode !== 'pip' && <Beside state={state} isOpenAtFirst={isLarge} key={String(isLarge)} />}
      </div>
    </section>
  )
}

function Notices({ state: { id, phase, problem, warning, asks } }: { state: AppState }): ReactNode {
  const [ask] = asks
  const button = (label: string, verdict: 'yes' | 'always' | 'no'): ReactNode => (
    <Button onClick={() => void call('apps.decide', id, ask?.id ?? 0, verdict)}>{label}</Button>
  )
  return (
    <>
      {warning && <Notice tone="info">{warning}</Notice>}
      {problem && <Notice tone="warn">{problem}</Notice>}
      {phase === 'busy' && (
        <Notice tone="bad" action={<Button onClick={() => void call('apps.close', id)}>Stop it</Button>}>
          The app does not respond.
        </Notice>
      )}
      {ask && (
        <div className="card stack app-ask" role="group" aria-label="The app asks" key={ask.id}>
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
