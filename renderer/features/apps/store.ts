/** The apps that run, and their webviews. Those stand outside React's tree, so an app can finish after its view is gone. */
import { useEffect, useEffectEvent, useState } from 'react'
import { create } from 'zustand'
import type { AppLook, AppSource, AppState } from '@shared/apps'
import { messageOf } from '@shared/errors'
import { call, on } from '../../bridge'

const { locale, timeZone } = new Intl.DateTimeFormat().resolvedOptions()

interface Apps {
  states: Partial<Record<string, AppState>>
  look: Omit<AppLook, 'theme'> & { theme: AppLook['theme'] | 'window' }
  /** The servers and sessions whose apps the user has started since the window opened. */
  allowed: string[]
  reloads: number
}

export const useApps = create<Apps>(() => ({
  states: {},
  look: { theme: 'window', device: 'desktop', locale, timeZone, streamsInput: false },
  allowed: [],
  reloads: 0,
}))

/** A restart is often followed at once by a new call, and the app need not start for both. */
const SETTLE_MS = 150

const webviews = new Map<string, HTMLElement>()
/** The one app that runs. It goes on while the user looks at another tab, until another takes its place. */
let current: { key: string; opening: Promise<string> } | undefined
let isInView = false

function storeState(state: AppState): void {
  if (!webviews.has(state.id)) return
  useApps.setState(({ states }) => ({ states: { ...states, [state.id]: state } }))
  if (state.phase === 'stopped') webviews.get(state.id)?.remove()
  // The user could not stop an unresponsive app that is out of view.
  if (state.phase === 'busy' && !isInView) void call('apps.close', state.id)
}

on('apps.changed', storeState)
on('engine.stopped', (problem) => {
  for (const state of Object.values(useApps.getState().states))
    if (state) storeState({ ...state, phase: 'stopped', problem })
})

async function open(source: AppSource, look: AppLook): Promise<string> {
  const { state, url, partition } = await call('apps.open', source, look)
  const webview = document.createElement('webview')
  const attributes = { partition, src: url, class: 'app-webview', 'aria-label': 'App', role: 'group' }
  for (const [name, value] of Object.entries(attributes)) webview.setAttribute(name, value)
  webviews.set(state.id, document.body.appendChild(webview))
  storeState(state)
  return state.id
}

async function close(id: string): Promise<void> {
  const webview = webviews.get(id)
  webviews.delete(id)
  webview?.classList.add('leaving')
  useApps.setState(({ states: { [id]: _closed, ...states } }) => ({ states }))
  await call('apps.close', id).finally(() => webview?.remove())
}

function startOnce(key: string, start: () => Promise<string>): Promise<string> {
  if (current?.key === key) return current.opening
  const pause = current ? SETTLE_MS : 0
  void current?.opening.then(close, () => {})
  const opening: Promise<string> = new Promise((resolve) => setTimeout(resolve, pause)).then(() =>
    current?.opening === opening ? start() : '',
  )
  current = { key, opening }
  return opening
}

/** Runs an app for as long as `run` stays the same. */
export function useApp(
  source: AppSource,
  run: string | undefined,
  look: AppLook,
): { state?: AppState; error?: string } {
  const [opened, setOpened] = useState<{ run?: string; id?: string; error?: string }>({})
  const start = useEffectEvent((key: string) => startOnce(`${JSON.stringify(source)} ${key}`, () => open(source, look)))
  useEffect(() => {
    if (run === undefined) return undefined
    isInView = true
    start(run).then(
      (id) => setOpened({ run, id }),
      (error: unknown) => setOpened({ run, error: messageOf(error) }),
    )
    return () => {
      isInView = false
    }
  }, [run])
  const { id = '', error } = opened.run === run ? opened : {}
  const lookText = JSON.stringify(look)
  useEffect(() => {
    if (id) void call('apps.look', id, JSON.parse(lookText) as AppLook)
  }, [id, lookText])
  return { state: useApps(({ states }) => states[id]), error }
}
