/** Tapping a server in the config file that it was imported from. */
import { createHash } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import { basename } from 'node:path'
import { commandLine } from '@shared/command-line'
import { UserError } from '@shared/errors'
import { describeFault } from '@shared/import'
import type { TapPlan } from '@shared/ipc/taps'
import type { Server } from '@shared/server'
import { importText } from '../config/import'
import { hostNamedBy } from '../config/import/places'
import { ownScript } from '../transport/launch'
import { dataPath } from '../util/paths'
import { readTextFile } from '../util/text-file'
import { PRIVATE, writeWholeFile } from '../util/write-file'
import { Entry } from './config-edit'

const isWindows = process.platform === 'win32'

const launcherPath = (): string => dataPath('bin', isWindows ? 'wirescope.cmd' : 'wirescope')

/** A host's config names this script, which needs no PATH. The app writes it anew, so a move or an upgrade is followed. */
export async function writeLauncher(): Promise<void> {
  const { file, args, env } = ownScript('cli.cjs', [])
  const settings = Object.entries({ ...env, WIRESCOPE_HOME: dataPath() }).map(([name, value]) => `${name}=${value}`)
  const inCmd = (text: string): string => `"${text.replaceAll('%', '%%')}"`
  const lines = isWindows
    ? [
        '@echo off',
        'setlocal',
        ...settings.map((setting) => `set ${inCmd(setting)}`),
        `${[file, ...args].map(inCmd).join(' ')} %*`,
      ]
    : ['#!/bin/sh', commandLine(['export', ...settings]), `exec ${commandLine([file, ...args])} "$@"`]

  await writeWholeFile(launcherPath(), [...lines, ''].join(isWindows ? '\r\n' : '\n'), { ...PRIVATE, mode: 0o700 })
}

function backupOf({ path, name }: NonNullable<Server['source']>, moment: 'tap' | 'restore'): string {
  const digest = createHash('sha256').update(`${path} ${name}`).digest('hex').slice(0, 8)
  return dataPath('backups', `before-${moment}-${digest}-${basename(path)}`)
}

export async function planTap(server: Server): Promise<TapPlan> {
  const { source } = server
  if (!source) throw new UserError('Only a server that was imported from a config file can be tapped there.')
  const { path, name } = source
  const host = await hostNamedBy(path)
  const flags = ['--name', name, ...(host ? ['--host', host] : [])]
  const before = await readTextFile(path)
  const read = importText(before, path)
  if ('fault' in read) throw new UserError(`${path}: ${describeFault(read.fault)}`)
  if (!/^\s*[{/]/.test(before)) {
    await writeLauncher()
    const words = commandLine([launcherPath(), 'tap', ...flags, '--'])
    throw new UserError(
      `Wirescope changes JSON configs only. In ${path}, put this before the server's command:\n${words}`,
    )
  }

  const entry = new Entry(before, server)
  const tap = (untapped: Entry): string => untapped.tapped(launcherPath(), flags)
  if (!entry.isTapped) return { path, isTapped: false, before, after: tap(entry) }
  const backup = await readTextFile(backupOf(source, 'tap')).catch(() => undefined)
  const original = backup === undefined ? undefined : new Entry(backup, server)
  const isUntouched = backup !== undefined && original && tap(original) === before
  return { path, isTapped: true, before, after: isUntouched ? backup : entry.restored(original) }
}

/** Resolves with the path of the backup. */
export async function applyTap(server: Server, shown: string): Promise<string> {
  const { path, isTapped, before, after } = await planTap(server)
  if (before !== shown)
    throw new UserError(`${path} has changed since it was shown. Open this again to see the new change.`)
  const bytes = await readFile(path)
  const mark = bytes.subarray(0, bytes.length - Buffer.byteLength(before))
  if (!bytes.subarray(mark.length).equals(Buffer.from(before)))
    throw new UserError(`${path} is not UTF-8. Save it as UTF-8 first.`)

  const backup = backupOf(server.source!, isTapped ? 'restore' : 'tap')

  await writeWholeFile(backup, bytes, PRIVATE)
  await writeLauncher()
  await writeWholeFile(path, Buffer.concat([mark, Buffer.from(after)]))
  return backup
}
