/** What only the main process can do. Every other call goes straight from the page to the engine. */
export interface DesktopCalls {
  'files.pick'(kind: 'files' | 'folder'): string[]
  /** The files that were named on the command line, or opened from the desktop, since this was last asked. */
  'files.takeGiven'(): string[]
  'files.reveal'(path: string): void
  'notices.read'(): string
  'links.open'(url: string): void
  /** Fetches an image that the user has asked to see. */
  'links.image'(url: string): { bytes: Uint8Array; mimeType: string }
  'clipboard.write'(text: string): void
  /** `endpoint` is a Node inspector on loopback, without `ws://`. */
  'devtools.open'(serverId: string, name: string, endpoint: string): void
  /** Moves a server's DevTools to its new process, if they are open. */
  'devtools.follow'(serverId: string, endpoint: string): void
}

export const DESKTOP_CALLS: ReadonlyArray<keyof DesktopCalls> = [
  'files.pick',
  'files.takeGiven',
  'files.reveal',
  'notices.read',
  'links.open',
  'links.image',
  'clipboard.write',
  'devtools.open',
  'devtools.follow',
]

export interface DesktopEvents {
  'files.given': undefined
  'menu.chosen': 'open' | 'add-server' | 'find-servers' | 'keys' | 'notices' | 'settings'
  /** The engine has died, and a new one is being started. */
  'engine.stopped': string
  'engine.restarted': undefined
}
