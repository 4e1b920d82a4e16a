import { create } from 'zustand'
import type { Breakpoint } from '@shared/intercept'
import type { Taps } from '@shared/ipc/taps'
import { call, on } from '../../bridge'
import { loaderOf } from '../../ui/loader'
import { useServers } from '../client/store'
import { loadSessions } from '../session/store'

export const useTaps = create<Taps>(() => ({ live: [], breakpoints: [], held: [] }))

on('taps.changed', (taps) => {
  useTaps.setState(taps)
  void loadSessions()
})
void call('taps.state').then(useTaps.setState)
on('engine.stopped', () => useTaps.setState({ live: [], held: [] }))
on('engine.restarted', () => setBreakpoints(useTaps.getState().breakpoints))

export async function setBreakpoints(breakpoints: Breakpoint[]): Promise<void> {
  await call('taps.setBreakpoints', breakpoints)
  useTaps.setState({ breakpoints })
}

/** The ids of the saved servers that are tapped in their hosts' configs. */
export const useTapped = create<{ ids: string[] }>(() => ({ ids: [] }))

export const loadTapped = loaderOf(
  () => call('taps.tapped'),
  (ids) => useTapped.setState({ ids }),
)

useServers.subscribe(({ saved }, before) => saved !== before.saved && loadTapped())
// A config may have been changed by hand, or from the command line.
addEventListener('focus', loadTapped)

export const addBreakpoint = (breakpoint: Breakpoint): Promise<void> =>
  setBreakpoints([...useTaps.getState().breakpoints, breakpoint])
