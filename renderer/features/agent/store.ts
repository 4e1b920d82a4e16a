import { create } from 'zustand'
import type { AgentNode, AgentRequest } from '@shared/hub'
import { call, loadFromEngine, on } from '../../bridge'

interface Agent extends Omit<AgentRequest, 'mostSteps'> {
  mostSteps: string
  nodes: AgentNode[]
}

export const useAgent = create<Agent>(() => ({
  task: '',
  mode: 'all tools',
  mostSteps: '10',
  isAllowed: false,
  nodes: [],
}))

const storeNodes = (nodes: AgentNode[]): void => useAgent.setState({ nodes })

on('agent.changed', storeNodes)
loadFromEngine(() => call('agent.nodes').then(storeNodes))
