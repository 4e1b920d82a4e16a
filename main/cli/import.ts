import { describeTarget } from '@shared/command-line'
import { UserError } from '@shared/errors'
import { countOf, oneLine } from '@shared/format'
import {
  describeFault,
  describeLimits,
  withHelperAllowed,
  type ImportedServer,
  type ImportFault,
  type ImportSource,
} from '@shared/import'
import { importText } from '../config/import'
import { findServers, importPath } from '../config/import/sources'
import { type Addition, addServers, previewServers } from '../config/servers'
import { chooseFallback, keeping } from '../config/vault'
import { serverFromRegistry } from '../registry/registry'
import { readText } from '../util/text-file'
import { EXIT, type ExitCode, print, say } from './output'
import { registryAddress } from './registry'

interface Options {
  find?: boolean
  fromRegistry?: string[]
  registry?: string
  dryRun?: boolean
  json?: boolean
  replace?: boolean
  allowHeadersHelper?: boolean
  secrets?: 'file' | 'none'
}

const PRINTED_KEYS = ['name', 'transport', 'command', 'args', 'env', 'cwd', 'url', 'headers', 'disabled']

export async function importServers(files: string[], options: Options): Promise<ExitCode> {
  if (files.length === 0 && !options.find && !options.fromRegistry)
    throw new UserError('Give a config file, a project folder, - for stdin, or --find.')
  const sources = options.find ? await findServers() : []
  for (const file of files) sources.push(...(file === '-' ? [await fromStdin()] : await importPath(file)))
  for (const name of options.fromRegistry ?? []) sources.push(await fromRegistry(name, options))

  const found: ImportedServer[] = []
  let firstFault: ImportFault | undefined
  for (const { name, result } of sources) {
    if ('fault' in result) {
      firstFault ??= result.fault
      say(explain(name, result.fault))
      continue
    }
    for (const warning of result.warnings) say(`${name}: ${warning}`)
    for (const { name: entry, reason } of result.skipped) say(`${name}: "${entry}" was skipped. ${reason}`)
    for (const server of result.servers) found.push(server)
  }
  if (firstFault && found.length === 0) {
    const { line, column, message } = firstFault
    if (options.json) await print(`${JSON.stringify({ error: { line, column, message } }, null, 2)}\n`)
    return EXIT.couldNotBegin
  }

  const incoming = found.map(({ readings: [{ server }] }) => ({
    server: options.allowHeadersHelper ? withHelperAllowed(server) : server,
    replace: options.replace,
  }))
  if (options.secrets && !options.dryRun) await chooseFallback(options.secrets)
  const additions = await (options.dryRun || found.length === 0 ? previewServers(incoming) : addServers(incoming))
  for (const { readings, warnings } of found)
    for (const warning of warnings) say(`${readings[0].server.name}: ${warning}`)
  for (const { server } of additions) {
    for (const line of describeLimits(server)) say(oneLine(`${server.name}: ${line}`, 2000))
    if (server.transport !== 'stdio' && server.headersHelper && !server.headersHelper.isAllowed)
      say(`${server.name}: That command will not run until you allow it, in the window or with --allow-headers-helper.`)
  }
  await print(options.json ? `${JSON.stringify({ servers: found.map(printed) }, null, 2)}\n` : additions.map(lineOf))
  await conclude(additions, options)
  return firstFault ? EXIT.couldNotBegin : EXIT.fine
}

async function fromRegistry(name: string, { registry }: Options): Promise<ImportSource> {
  const { json, status } = await serverFromRegistry(await registryAddress(registry), name)
  if (status) say(`${name}: The registry marks it as ${status}.`)
  return { name, result: importText(json) }
}

async function fromStdin(): Promise<ImportSource> {
  try {
    return { name: 'stdin', result: importText(await readText(process.stdin, 'The input')) }
  } catch (error) {
    if (error instanceof UserError) return { name: 'stdin', result: { fault: { message: error.message } } }
    throw error
  }
}

function explain(name: string, fault: ImportFault): string {
  const lines = (fault.excerpt ?? []).flatMap(({ line, text }) => [
    `${String(line).padStart(5)} | ${text}`,
    ...(line === fault.line ? [`      | ${'^'.padStart(fault.column ?? 1)}`] : []),
  ])
  return [fault.isUnread ? fault.message : `${name}: ${describeFault(fault)}`, ...lines].join('\n')
}

const lineOf = ({ server, standing }: Addition): string =>
  `${oneLine(`${standing.padEnd(9)}  ${server.name}  ${describeTarget(server)}`, 2000)}\n`

function printed({ readings: [{ server }], isNamed }: ImportedServer): object {
  const fields = new Map(Object.entries(server))
  if (!isNamed) fields.delete('name')
  return Object.fromEntries(PRINTED_KEYS.map((key) => [key, fields.get(key)]))
}

async function conclude(additions: Addition[], { dryRun }: Options): Promise<void> {
  const saved = additions.filter(({ standing }) => standing !== 'duplicate')
  if (additions.length === 0) say('No servers were found.')
  else say(`${dryRun ? 'Would save' : 'Saved'} ${countOf(saved.length, 'server')}.`)
  if (dryRun || additions.every(({ secrets }) => Object.keys(secrets).length === 0) || (await keeping())) return
  say(
    'There is no keychain here, so secrets were not stored: they are read from the config file, or asked for, on connecting.',
  )
  say('To keep them in a private file, import again with --secrets file.')
}
