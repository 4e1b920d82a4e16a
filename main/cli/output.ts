import { once } from 'node:events'
import { printable } from '@shared/format'
import { writeWholeFile } from '../util/write-file'

export const EXIT = { fine: 0, failed: 1, couldNotBegin: 2, interrupted: 130 } as const

export type ExitCode = (typeof EXIT)[keyof typeof EXIT]

/** Data goes to stdout. */
export async function print(data: string | Uint8Array): Promise<void> {
  if (!process.stdout.write(data)) await once(process.stdout, 'drain')
}

/** Messages go to stderr. They may quote a server, so nothing in them can drive the terminal. */
export function say(message: string): void {
  process.stderr.write(`${printable(message)}\n`)
}

/** Aborts on Ctrl+C or SIGTERM, so that the command can end what it started. A second signal ends it at once. */
export function interruption(): AbortSignal {
  const controller = new AbortController()
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(name, () => controller.abort())
  return controller.signal
}

export const writeReport = (path: string, text: string): Promise<void> =>
  writeWholeFile(path, text, { folderMode: 0o777 })
