import type { ImportSource } from '../import'

export interface FileCalls {
  /** Sorts files into sessions, which join the list, and configs, which are only read. */
  'files.open'(paths: string[]): { sessions: string[]; sources: ImportSource[] }

  /** Asks where. `content` may be the id of a long document. Resolves with the path, unless the user cancels. */
  'files.save'(name: string, content: string | Uint8Array | number): string | undefined
}
