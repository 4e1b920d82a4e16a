import { Network } from 'lucide-react'
import { lazy, type ReactNode, Suspense } from 'react'
import { on } from '../../bridge'
import { DialogHost } from '../../ui/dialog'
import { MODIFIER } from '../../ui/inputs'
import { ContextMenuHost } from '../../ui/menu'
import { goTo, type Place, usePlace } from '../../ui/place'
import { Split } from '../../ui/split'
import { Toasts } from '../../ui/toast'
import { isTyping, useCommandKey, useWindowEvent } from '../../ui/use-key'
import { useServers } from '../client/store'
import { editServer } from '../config/editor'
import { DropTarget } from '../import/drop-target'
import { findServers, pickFiles } from '../import/open'
import { PendingPrompts } from '../requests/pending'
import { ScenarioList } from '../scenario/scenario-list'
import { useProject } from '../scenario/store'
import { SessionList } from '../session-page/session-list'
import { SessionView } from '../session-page/session-view'
import { useSessions } from '../session/store'
import { showSettings } from '../settings/dialog'
import { HeldFrames } from '../tap/held'
import { TapList } from '../tap/tap-list'
import { ServerList } from '../workbench/server-list'
import { Workbench } from '../workbench/workbench'
import { EngineNotice } from './engine-notice'
import { showKeys, showNotices } from './help'
import { showPalette } from './palette'
import { StatusBar } from './status-bar'
import { TrafficPane } from './traffic-pane'
import { Welcome } from './welcome'

const HubView = lazy(() => import('../hub/hub-view'))
const ScenarioView = lazy(() => import('../scenario/scenario-view'))

function useWindowKeys(): void {
  useCommandKey('k', showPalette)
  useCommandKey(',', showSettings)
  useCommandKey('o', () => pickFiles())
  useWindowEvent('keydown', (event) => {
    if (event.key === '?' && !isTyping(event) && !document.querySelector('.dialog')) showKeys()
  })
}

const MENU_ACTIONS = {
  open: pickFiles,
  'add-server': editServer,
  'find-servers': findServers,
  keys: showKeys,
  notices: showNotices,
  settings: showSettings,
}

on('menu.chosen', (choice) => MENU_ACTIONS[choice]())

/** The view of a place. Undefined for the welcome page, and for a place that no longer exists. */
function useViewOf(place: Place): ReactNode {
  const server = useServers(({ saved }) => saved?.find(({ id }) => place.kind === 'server' && id === place.id))
  const session = useSessions(({ list }) => list?.find(({ path }) => place.kind === 'session' && path === place.path))
  const scenario = useProject(
    ({ files }) => files.find(({ path }) => place.kind === 'scenario' && path === place.path)?.path,
  )
  if (place.kind === 'hub') return <HubView />
  if (scenario) return <ScenarioView key={scenario} path={scenario} />
  if (server) return <Workbench key={server.id} server={server} />
  return session && <SessionView key={session.path} session={session} />
}

export function App(): ReactNode {
  useWindowKeys()
  const place = usePlace()
  const view = useViewOf(place)
  const isHub = place.kind === 'hub'
  const split = isHub || place.kind === 'scenario' ? 'hub' : 'main'
  return (
    <div className="pane">
      <EngineNotice />
      <Split id="window" sizes={['16%', '84%']}>
        <nav className="pane gap-4 sidebar">
          <button className="input row" onClick={showPalette}>
            <span className="ellipsis spacer">Go to anything</span> <kbd>{MODIFIER} K</kbd>
          </button>
          <button className="row hoverable hub-link" aria-current={isHub} onClick={() => goTo({ kind: 'hub' })}>
            <Network /> All servers
          </button>
          <ServerList />
          <TapList />
          <ScenarioList />
          <SessionList />
          <button className="drop-hint" onClick={() => pickFiles()}>
            Drop a config or a session
          </button>
        </nav>
        {view ? (
          <Split
            key={split}
            id={split}
            direction="vertical"
            sizes={split === 'hub' ? ['66%', '34%'] : ['56%', '44%']}
            least={340}
          >
            <Suspense>{view}</Suspense>
            <TrafficPane />
          </Split>
        ) : (
          <Welcome />
        )}
      </Split>
      <StatusBar />
      <PendingPrompts />
      <HeldFrames />
      <DialogHost />
      <ContextMenuHost />
      <Toasts />
      <DropTarget />
    </div>
  )
}
