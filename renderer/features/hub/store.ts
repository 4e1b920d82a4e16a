import { create } from 'zustand'
import { goTo } from '../../ui/place'

export const HUB_TABS = ['Overview', 'Tools', 'Gateway', 'Audit', 'Agent'] as const

export type HubTab = (typeof HUB_TABS)[number]

export const useHub = create<{ tab: HubTab }>(() => ({ tab: 'Overview' }))

export function openHub(tab: HubTab): void {
  useHub.setState({ tab })
  goTo({ kind: 'hub' })
}
