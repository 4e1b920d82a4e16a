import type { ImportSource } from '../import'

export interface FileCalls {
  /** Sorts files into sessions, which join the list, and configs, which are only read. */
  'files.open'(paths: string[]): { sessions: string[]; sources: ImportSource[] }
  'files.pick'(kind: 'files' | 'folder'): string[]
  /** Asks where. `content` may be the id of a long document. Resolves with the path, unless the user cancels. */
  'files.save'(name: string, content: string | Uint8Array | number): string | undefined
  /** The files that were named on the command line, or opened from the desktop, since this was last asked. */
  'files.takeGiven'(): string[]
  'files.reveal'(path: string): void
  'links.open'(url: string): void
  /** Fetches an image that the user has asked to see. */
  'links.image'(url: string): { bytes: Uint8Array; mimeType: string }
  'clipboard.write'(text: string): void
}

export interface FileEvents {
  'files.given': undefined
  'menu.chosen': 'open' | 'add-server' | 'find-servers' | 'keys' | 'settings'
}
