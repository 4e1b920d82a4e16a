/** The window's end of the IPC contract. */
import type { Bridge, Calls, Events } from '@shared/ipc'
import { valueOf } from '@shared/ipc/rpc'

declare global {
  interface Window {
    wirescope: Bridge
  }
}

// The first use of a storage waits for the main process, so use each now, before our calls make that process busy.
for (const storage of [localStorage, sessionStorage]) storage.key(0)

/** A rejection that nobody catches is shown as a toast. */
export async function call<Name extends keyof Calls>(
  name: Name,
  ...args: Parameters<Calls[Name]>
): Promise<ReturnType<Calls[Name]>> {
  return valueOf<ReturnType<Calls[Name]>>(await window.wirescope.invoke(name, args))
}

const listeners = new Map<keyof Events, Array<(payload: never) => void>>()

window.wirescope.listen((name, payload) => listeners.get(name)?.forEach((listener) => listener(payload as never)))

export function on<Name extends keyof Events>(name: Name, listener: (payload: Events[Name]) => void): void {
  listeners.set(name, [...(listeners.get(name) ?? []), listener])
}

/** Reads what the engine holds: now, and again whenever a new engine has taken over from one that died. */
export function loadFromEngine(load: () => Promise<unknown>): void {
  void load()
  on('engine.restarted', load)
}
