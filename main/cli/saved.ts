/** `sessions` and `servers`. */
import { describeTarget } from '@shared/command-line'
import { UserError } from '@shared/errors'
import { formatBytes, oneLine } from '@shared/format'
import { perform } from '../operations'
import { EXIT, type ExitCode, print, say } from './output'

/** Each column but the last is padded to its widest cell. */
function table(rows: string[][]): string {
  const cells = rows.map((row) => row.map((cell, at) => oneLine(cell, at === row.length - 1 ? 2000 : 60)))
  const widths = cells[0]?.map((_, at) => cells.reduce((widest, row) => Math.max(widest, row[at]!.length), 0)) ?? []
  const lineOf = (row: string[]): string => row.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join('  ')
  return cells.map((row) => `${lineOf(row).trimEnd()}\n`).join('')
}

/** Swedish writes a local time as 2026-12-31 16:08:00, which sorts. */
const localTime = (time: number): string => new Date(time).toLocaleString('sv')

export async function sessions({ json }: { json?: boolean }): Promise<ExitCode> {
  const all = await perform('sessions', {}, {})
  if (all.length === 0) say('No session has been recorded yet.')
  const shown = all.map(({ path, name, startedAt, size, kind, host, server, problem }) => {
    return { path, name, startedAt: new Date(startedAt).toISOString(), size, kind, host, server: server?.name, problem }
  })
  const rows = all.map(({ path, name, startedAt, size, kind = '', problem }) => {
    return [localTime(startedAt), name, problem ? 'unreadable' : kind, formatBytes(size), path]
  })
  await print(json ? `${JSON.stringify(shown, null, 2)}\n` : table(rows))
  return EXIT.fine
}

export async function servers(
  action: 'list' | 'remove',
  name: string | undefined,
  { json }: { json?: boolean },
): Promise<ExitCode> {
  if (action === 'remove') {
    if (name === undefined) throw new UserError('Give the name of the server to remove.')
    say(`Removed ${(await perform('removeServer', { name }, {})).name}.`)
    return EXIT.fine
  }
  const all = await perform('servers', {}, {})
  if (all.length === 0) say('No server is saved. wirescope import saves those of a config.')
  const rows = all.map((server) => [server.name, server.transport, describeTarget(server)])
  await print(json ? `${JSON.stringify(all, null, 2)}\n` : table(rows))
  return EXIT.fine
}
