import type { ReactNode } from 'react'
import { Tabs } from '../../ui/tabs'
import { Playground } from '../agent/playground'
import { Audit } from '../audit/audit'
import { GatewayPage } from '../gateway/gateway'
import { ToolSearch } from '../search/tool-search'
import { Overview } from './overview'
import { HUB_TABS, type HubTab, openHub, useHub } from './store'

const VIEWS: Record<HubTab, () => ReactNode> = {
  Overview,
  Tools: ToolSearch,
  Gateway: GatewayPage,
  Audit,
  Agent: Playground,
}

export default function HubView(): ReactNode {
  const tab = useHub((hub) => hub.tab)
  const View = VIEWS[tab]
  return (
    <main className="pane">
      <div className="bar">
        <h1 className="row heading">All servers</h1>
        <Tabs label="All servers" tabs={HUB_TABS} value={tab} onChange={openHub} />
      </div>
      <View />
    </main>
  )
}
