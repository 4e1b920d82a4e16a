/** The window's end of the IPC contract. */
import { UserError } from '@shared/errors'
import type { Bridge, Calls, Events } from '@shared/ipc'

declare global {
  interface Window {
    wirescope: Bridge
  }
}

// The first use of a storage waits for the main process, which is busy loading from the first call on.
for (const storage of [localStorage, sessionStorage]) storage.key(0)

/** A rejection that nobody catches is shown as a toast. */
export async function call<Name extends keyof Calls>(
  name: Name,
  ...args: Parameters<Calls[Name]>
): Promise<ReturnType<Calls[Name]>> {
  const answer = await window.wirescope.invoke(name, args)
  if ('error' in answer) throw new UserError(answer.error)
  return answer.value as ReturnType<Calls[Name]>
}

const listeners = new Map<keyof Events, Array<(payload: never) => void>>()

window.wirescope.listen((name, payload) => listeners.get(name)?.forEach((listener) => listener(payload as never)))

export function on<Name extends keyof Events>(name: Name, listener: (payload: Events[Name]) => void): void {
  listeners.set(name, [...(listeners.get(name) ?? []), listener])
}
