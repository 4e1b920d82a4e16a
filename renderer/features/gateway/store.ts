import { create } from 'zustand'
import type { GatewayState } from '@shared/hub'
import { call, loadFromEngine, on } from '../../bridge'

interface Gateway {
  gateway: GatewayState
  /** The gateway is running on settings that have since changed. */
  isStale: boolean
}

export const useGateway = create<Gateway>(() => ({ gateway: { upstreams: [], sessions: [] }, isStale: false }))

const setGateway = (gateway: GatewayState): void => useGateway.setState({ gateway })

on('gateway.changed', setGateway)
loadFromEngine(() => call('gateway.state').then(setGateway))
