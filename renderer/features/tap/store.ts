import { create } from 'zustand'
import type { InterceptRule } from '@shared/intercept'
import type { Taps } from '@shared/ipc/taps'
import { call, on } from '../../bridge'
import { loadSessions } from '../sessions/store'

export const useTaps = create<Taps>(() => ({ live: [], rules: [], held: [] }))

on('taps.changed', (taps) => {
  useTaps.setState(taps)
  void loadSessions()
})
void call('taps.state').then(useTaps.setState)

export async function setRules(rules: InterceptRule[]): Promise<void> {
  await call('taps.setRules', rules)
  useTaps.setState({ rules })
}

export const addRule = (rule: InterceptRule): Promise<void> => setRules([...useTaps.getState().rules, rule])
