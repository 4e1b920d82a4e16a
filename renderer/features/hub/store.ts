import { create } from 'zustand'
import type { GatewayState } from '@shared/hub'
import { call, on, withEngine } from '../../bridge'
import { goTo } from '../shell/place'

export const HUB_TABS = ['Overview', 'Tools', 'Gateway', 'Audit', 'Agent'] as const

export type HubTab = (typeof HUB_TABS)[number]

interface Hub {
  tab: HubTab
  gateway: GatewayState
  /** The gateway is running on settings that have since changed. */
  isStale: boolean
}

export const useHub = create<Hub>(() => ({ tab: 'Overview', gateway: { upstreams: [], sessions: [] }, isStale: false }))

export function openHub(tab: HubTab): void {
  useHub.setState({ tab })
  goTo({ kind: 'hub' })
}

const takeGateway = (gateway: GatewayState): void => useHub.setState({ gateway })

on('gateway.changed', takeGateway)
withEngine(() => call('gateway.state').then(takeGateway))
