import { AppWindow, RotateCw, Unplug } from 'lucide-react'
import type { ReactNode } from 'react'
import type { ConnectionState, Listed } from '@shared/ipc/connections'
import { member } from '@shared/json/text'
import type { SavedServer } from '@shared/server'
import { SKILLS_EXTENSION } from '@shared/skills'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { showDialog } from '../../ui/dialog'
import { DiagnosisView } from '../../ui/diagnosis'
import { Page, Truncated } from '../../ui/layout'
import { Menu } from '../../ui/menu'
import { Empty, Notice, Notices } from '../../ui/notice'
import { Tabs } from '../../ui/tabs'
import { Auth, AuthSteps } from '../auth/auth'
import { SignInBanner } from '../auth/banners'
import { presentVerdict } from '@shared/verdict'
import { countProblems, useChecks } from '../check/checks'
import { TrialDialog } from '../check/trial-dialog'
import { ServerFacts } from '../client/server-facts'
import { connect, isOpen, useConnection, useListed } from '../client/store'
import { editServer } from '../config/editor'
import { ServerChecks } from '../fuzz/server-checks'
import { Skills } from '../skills/skills'
import { TapButton } from '../tap/tap-dialog'
import { DebugBanner, DebugMenu } from './debug'
import { EnvironmentSelect } from './environment-select'
import { Info } from './info'
import { Logs } from './logs'
import { Loss } from './loss'
import { Prompts } from './prompts'
import { RawConsole } from './raw-console'
import { Resources } from './resources'
import { serverMenu } from './server-menu'
import { ShrinkingButton } from './shrinking-button'
import { keyOf, put, type Tab, TABS, useWorkbench } from './store'
import { Tools } from './tools'

const VIEWS: Record<Tab, (props: { server: SavedServer }) => ReactNode> = {
  Tools,
  Resources,
  Prompts,
  Skills,
  Raw: RawConsole,
  Logs,
  Checks: ServerChecks,
  Auth,
  Info,
}

/** A list that failed has no count, since a zero would say that the server offers nothing. */
function countListed(list: Listed | undefined, more?: Listed): number | undefined {
  return list && !list.problem ? list.items.length + (more?.items.length ?? 0) : undefined
}

export function Workbench({ server }: { server: SavedServer }): ReactNode {
  const { id } = server
  const state = useConnection(id)
  const tab = useWorkbench(({ tabs }) => tabs[id]) ?? (server.skipHandshake ? 'Raw' : 'Tools')
  const tools = useListed(id, 'tools')
  const checked = useChecks(state?.session)
  const counts = {
    Tools: countListed(tools),
    Resources: countListed(useListed(id, 'resources'), useListed(id, 'templates')),
    Prompts: countListed(useListed(id, 'prompts')),
    Checks: countProblems(checked),
  }
  const hasViews = state?.greeting !== undefined || (state !== undefined && tools !== undefined)
  const hasSkills = member(state?.greeting?.capabilities, 'extensions', SKILLS_EXTENSION) !== undefined
  const View = VIEWS[tab]
  return (
    <main className="pane">
      <div className="bar">
        <div className="row heading">
          <Truncated as="h1" text={server.name} />
          {state?.greeting && (
            <span className="badge" title="Protocol revision">
              {state.greeting.revision.slice(0, 20)}
            </span>
          )}
        </div>
        {hasViews && (
          <Tabs
            label="Workbench"
            tones={{ Checks: checked && presentVerdict(checked.verdict).tone }}
            tabs={TABS.filter((name) => (name !== 'Auth' || state?.auth) && (name !== 'Skills' || hasSkills))}
            value={tab}
            counts={counts}
            onChange={(next) => put('tabs', id, next)}
          />
        )}
        <span className="spacer" />
        {state?.phase === 'connecting' && <span className="muted">Connecting…</span>}
        <EnvironmentSelect server={server} state={state} />
        <ShrinkingButton
          icon={AppWindow}
          label="Will it work in…"
          onClick={() => showDialog(<TrialDialog server={server} />)}
        />
        <DebugMenu server={server} state={state} />
        {state?.phase === 'connected' && (
          <ShrinkingButton
            icon={RotateCw}
            label={server.transport === 'stdio' ? 'Restart' : 'Reconnect'}
            onClick={() => connect(id)}
          />
        )}
        {isOpen(state) ? (
          <ShrinkingButton icon={Unplug} label="Disconnect" onClick={() => call('connections.close', id)} />
        ) : (
          <Button look="primary" onClick={() => connect(id)}>
            Connect
          </Button>
        )}
        <Menu look="dots" label="Server actions" items={serverMenu(server).slice(1)} />
      </div>
      <div className="stack banners">
        {state?.trouble && <Notice tone="bad">{state.trouble}</Notice>}
        <Notices tone="warn" texts={state?.warnings} />
        <SignInBanner state={state} />
        <DebugBanner server={server} state={state} />
        {hasViews && <Loss server={server} state={state} />}
      </div>
      {hasViews ? <View server={server} /> : <Unconnected server={server} state={state} />}
    </main>
  )
}

function Unconnected({ server, state }: { server: SavedServer; state: ConnectionState | undefined }): ReactNode {
  const waiting = useWorkbench(({ tabs, selected, entries }) => {
    const tab = tabs[server.id]
    return tab && entries[keyOf({ serverId: server.id, tab, id: selected[`${server.id} ${tab}`] ?? '' })] && tab
  })
  if (state?.phase === 'connecting' && !state.auth?.steps.length)
    return (
      <Empty title="Connecting…">
        {state.slowStart ? (
          <DiagnosisView diagnosis={state.slowStart} />
        ) : (
          'What the server says meanwhile is in the traffic below.'
        )}
      </Empty>
    )
  return (
    <Page>
      <Loss server={server} state={state} />
      {waiting && (
        <Notice tone="info">
          {server.name} is not connected. Connect, and the call opens under {waiting}, ready to send.
        </Notice>
      )}
      <AuthSteps steps={state?.auth?.steps ?? []} />
      <h2>{server.transport === 'stdio' ? 'Connect runs this command' : 'Connect calls this address'}</h2>
      <div className="quoted">
        <ServerFacts server={server} />
      </div>
      {server.source && <small className="muted">From {server.source.path}</small>}
      <div className="row">
        <Button onClick={() => editServer(server)}>Edit…</Button>
        {server.source && <TapButton server={server} />}
      </div>
    </Page>
  )
}
