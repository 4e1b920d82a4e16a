import { create } from 'zustand'
import type { AgentNode, AgentRequest } from '@shared/hub'
import { call, on, withEngine } from '../../bridge'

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

const takeNodes = (nodes: AgentNode[]): void => useAgent.setState({ nodes })

on('agent.changed', takeNodes)
withEngine(() => call('agent.nodes').then(takeNodes))
