/** Tapping a server in the config file that it was imported from. */
import { createHash } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import { basename } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { UserError } from '@shared/errors'
import { describeFault } from '@shared/import'
import type { TapPlan } from '@shared/ipc/taps'
import { escapeRegExp } from '@shared/regexp'
import type { Server } from '@shared/server'
import { CR_ONLY, importText, isCrOnly, syntaxOf } from '../../config/import'
import { hostNamedBy } from '../../config/import/places'
import { dataPath } from '../../util/paths'
import { readTextFile } from '../../util/text-file'
import { PRIVATE, writeWholeFile } from '../../util/write-file'
import { launcherPath, writeLauncher } from '../launcher'
import { Entry } from './entry'
import { JSONC } from './json'
import { TOML } from './toml'
import { YAML } from './yaml'

const MOST_CANDIDATES = 20
const HEADERS_SHOWN =
  'Its headers become arguments of a command, which other users of this computer can see. Keep a secret in a variable.'

function backupOf({ path, name }: NonNullable<Server['source']>, moment: 'tap' | 'restore'): string {
  const digest = createHash('sha256').update(`${path} ${name}`).digest('hex').slice(0, 8)
  return dataPath('backups', `before-${moment}-${digest}-${basename(path)}`)
}

function entryIn(text: string, server: Server): Entry {
  const syntax = syntaxOf(text, server.source?.path)
  if (!syntax) throw new UserError(`${server.source?.path} is not a JSON, TOML or YAML config, so it cannot be tapped.`)
  if (syntax !== 'json' && isCrOnly(text)) throw new UserError(`${server.source?.path}: ${CR_ONLY}`)
  return new Entry({ json: JSONC, toml: TOML, yaml: YAML }[syntax], text, server)
}

/** What each server of a config runs or reaches. A tap is read as the server behind it. */
function targetsIn(text: string, path: string): unknown[] {
  const read = importText(text, path)
  if ('fault' in read) throw new UserError(`${path}: ${describeFault(read.fault)}`)
  return read.servers.map(({ readings: [{ server }] }) =>
    server.transport === 'stdio' ? [server.name, server.command, server.args ?? []] : [server.name, server.url],
  )
}

/** Puts back the very characters that a tap replaced, if they have not been touched since. */
function withoutChange(text: string, before: string, after: string): string | undefined {
  const shortest = Math.min(before.length, after.length)
  let head = 0
  let tail = 0
  while (head < shortest && before[head] === after[head]) head++
  while (head + tail < shortest && before.at(-1 - tail) === after.at(-1 - tail)) tail++
  const [old, changed = ''] = [before, after].map((whole) => whole.slice(head, whole.length - tail))
  const parts = text.split(changed)
  return parts.length === 2 ? parts.join(old) : undefined
}

/** The texts that a config could have had before its tap, had a URL or a header's value always been what it is now. */
function withEdits(backup: string, before: string[], now: string[]): string[] {
  let texts = [backup]
  for (const [at, old] of before.entries()) {
    if (!old || old === now[at]) continue
    const withOneEdit = (text: string): string[] =>
      Array.from(text.matchAll(new RegExp(escapeRegExp(old), 'g')))
        .slice(0, MOST_CANDIDATES)
        .map(({ index }) => text.slice(0, index) + now[at] + text.slice(index + old.length))
    texts = texts.flatMap(withOneEdit).slice(0, MOST_CANDIDATES)
  }
  return texts
}

function attempt<Value>(work: () => Value): Value | undefined {
  try {
    return work()
  } catch {
    return undefined
  }
}

/** False also when the config cannot be read. */
export async function isTapped(server: Server): Promise<boolean> {
  const text = server.source && (await readTextFile(server.source.path).catch(() => undefined))
  return Boolean(text?.includes('tap') && attempt(() => entryIn(text, server).isTapped))
}

export async function planTap(server: Server): Promise<TapPlan> {
  const { source } = server
  if (!source) throw new UserError('Only a server that was imported from a config file can be tapped there.')
  const { path, name } = source
  const host = await hostNamedBy(path)
  const tap = (untapped: Entry): string =>
    untapped.tapped(launcherPath(), ['--name', name, ...(host ? ['--host', host] : [])])
  const before = await readTextFile(path)
  const targets = targetsIn(before, path)
  const entry = entryIn(before, server)
  // A change is sound if it switches the tap, and every server still runs or reaches what it did.
  const isSound = (text: string | undefined): text is string =>
    text !== undefined &&
    attempt(
      () => entryIn(text, server).isTapped !== entry.isTapped && isDeepStrictEqual(targetsIn(text, path), targets),
    ) === true

  const backup = entry.isTapped ? await readTextFile(backupOf(source, 'tap')).catch(() => '') : ''
  const original = attempt(() => entryIn(backup, server))
  const earlier = (original && attempt(() => entryIn(tap(original), server).bridged)) ?? []
  const exact = (original ? withEdits(backup, earlier, entry.bridged) : [])
    .map((text) => attempt(() => withoutChange(before, text, tap(entryIn(text, server)))))
    .find(isSound)
  const after = exact ?? (entry.isTapped ? entry.restored(original) : tap(entry))
  if (!isSound(after))
    throw new UserError(
      `"${name}" is written in a way that Wirescope cannot change safely, such as with a YAML anchor that others use. Change ${path} by hand.`,
    )
  const headerValues = entryIn(after, server).bridged.slice(1)
  const warning = !entry.isTapped && headerValues.some((value) => !value.includes('$')) ? HEADERS_SHOWN : undefined
  return { path, isTapped: entry.isTapped, before, after, warning }
}

/** Resolves with the path of the backup. */
export async function applyTap(server: Server, shown: string): Promise<string> {
  const { path, isTapped: wasTapped, before, after } = await planTap(server)
  if (before !== shown)
    throw new UserError(`${path} has changed since it was shown. Open this again to see the new change.`)
  const bytes = await readFile(path)
  const byteOrderMark = bytes.subarray(0, bytes.length - Buffer.byteLength(before))
  if (!bytes.subarray(byteOrderMark.length).equals(Buffer.from(before)))
    throw new UserError(`${path} is not UTF-8. Save it as UTF-8 first.`)

  const backup = backupOf(server.source!, wasTapped ? 'restore' : 'tap')
  await writeWholeFile(backup, bytes, PRIVATE)
  await writeLauncher()
  await writeWholeFile(path, Buffer.concat([byteOrderMark, Buffer.from(after)]))
  return backup
}
