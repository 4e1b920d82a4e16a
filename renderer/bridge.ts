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

const listeners = new Set<{ name: keyof Events; listener: (payload: never) => void }>()

window.wirescope.listen((sent, payload) => {
  for (const { name, listener } of listeners) if (name === sent) listener(payload as never)
})

/** Returns a function that stops listening. */
export function on<Name extends keyof Events>(name: Name, listener: (payload: Events[Name]) => void): () => void {
  const entry = { name, listener }
  listeners.add(entry)
  return () => listeners.delete(entry)
}

/** Reads what the engine holds: now, and again whenever a new engine has taken over from one that died. */
export function loadFromEngine(load: () => Promise<unknown>): void {
  void load()
  on('engine.restarted', load)
}
