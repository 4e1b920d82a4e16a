/** What a bug report needs. It holds no server's settings and no variable's value but PATH's, and the home folder as ~. */
import { existsSync, readFileSync, statfsSync, statSync } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { homedir, release, type } from 'node:os'
import { delimiter, dirname, join, sep } from 'node:path'
import which from 'which'
import { messageOf } from '@shared/errors'
import { countOf, formatBytes, oneLine } from '@shared/format'
import { version } from '../../package.json'
import { configsOnThisComputer } from '../config/import/places'
import { serversIn } from '../config/find-server'
import { listServers } from '../config/servers'
import { keeping } from '../config/vault'
import { ownSessions } from '../session/library'
import { isTapped } from '../tap/config'
import { launcherPath } from '../tap/launcher'
import { adoptLoginShell, searchPath } from '../transport/launch'
import { CONTAINER_ENGINES } from '../transport/sandbox'
import { tryProgram } from '../transport/try-program'
import { canWriteIn, dataPath, installedPath } from '../util/paths'
import { appArmorRestrictsNamespaces } from './app-death'
import { findElectron, hasDisplay } from './electron-binary'
import { EXIT, type ExitCode, print } from './output'

type Fact = string | string[]

const RUNNERS = ['node', 'npx', 'python3', 'python', 'uv', 'uvx']
const SETTINGS =
  /^(?:(?:https?|all|no)_proxy|NODE_OPTIONS|NODE_EXTRA_CA_CERTS|SSL_CERT_FILE|(?:WIRESCOPE|ELECTRON)_.+)$/i
const KEEPINGS = {
  keychain: 'works',
  file: 'none; secrets are kept in a private file',
  none: 'none; secrets are not kept',
  undecided: 'none',
  unreadable: 'secrets.json cannot be read',
}

function electron(): string {
  const file = findElectron()
  if (!file) return 'not fetched yet'
  const versionFile = join(file.replace(/Electron\.app.*/, 'x'), '../version')
  return `${process.versions.electron ?? readFileSync(versionFile, 'utf8').trim()}, at ${dirname(file)}`
}

async function dataFolderState(): Promise<string> {
  if (!existsSync(dataPath())) return 'not made yet'
  if (!statSync(dataPath()).isDirectory()) return 'is a file'
  if (!(await readdir(dataPath()).catch(() => undefined))) return 'cannot be read'
  const { bavail, bsize } = statfsSync(dataPath())
  return canWriteIn(dataPath()) ? `${formatBytes(bavail * bsize)} free` : 'read-only'
}

/** A mistake is not quoted, since the text around it may be a secret. */
async function savedServers(): Promise<string> {
  const transports = (await listServers().catch(() => undefined))?.map(({ transport }) => transport)
  if (!transports) return 'servers.json cannot be read'
  const counts = [...new Set(transports)].map((kind) => `${transports.filter((one) => one === kind).length} ${kind}`)
  return counts.join(', ') || '0'
}

async function sandbox(name: string, args: string[], PATH: string): Promise<string> {
  const trial = await tryProgram(name, args, { ...process.env, PATH })
  if (!trial) return `${name}: not found`
  return `${name}: ${trial.works ? 'works' : `does not work (${oneLine(trial.said.replace(/\/\/[^/\s]*@/g, '//'), 200)})`}`
}

/** Looks in the hosts' usual configs, and in those that servers were imported from. */
async function taps(): Promise<string[]> {
  const saved = await listServers().catch(() => [])
  const places = [...(await configsOnThisComputer()), ...saved.flatMap(({ source }) => source ?? [])]
  const found: string[] = []
  for (const path of new Set(places.map((place) => place.path))) {
    const servers = await serversIn(path, () => {}).catch(() => undefined)
    if (!servers) found.push(`unknown in ${path}, which cannot be read`)
    const names: string[] = []
    for (const server of servers ?? []) if (await isTapped(server)) names.push(server.name)
    if (names.length > 0) found.push(`${countOf(names.length, 'server')} in ${path}: ${names.join(', ')}`)
  }
  return found.length > 0 ? found : ['none in the hosts’ usual configs, or in those that servers were imported from']
}

function sandboxes(path: string): Promise<string[]> {
  const trials = CONTAINER_ENGINES.map((name) => sandbox(name, ['version'], path))
  if (process.platform === 'linux')
    trials.unshift(sandbox('bwrap', ['--ro-bind', '/', '/', '--unshare-all', 'true'], path))
  return Promise.all(trials)
}

function factReaders(path: string): Record<string, () => Fact | Promise<Fact>> {
  const runner = async (name: string): Promise<string> =>
    `${name}: ${(await which(name, { path, nothrow: true })) ?? 'not found'}`
  const restriction = appArmorRestrictsNamespaces() ? '; AppArmor restricts user namespaces' : ''
  const variables = Object.keys(process.env).filter((name) => SETTINGS.test(name))
  return {
    Wirescope: () => `${version}, at ${installedPath()}`,
    Node: () => process.versions.node,
    Electron: electron,
    System: () => `${type()} ${release()}, ${process.arch}${restriction}`,
    Display: () => (hasDisplay() ? 'yes' : 'none'),
    'Data folder': async () => `${dataPath()} (${await dataFolderState()})`,
    'Saved servers': savedServers,
    Sessions: async () => String((await ownSessions()).length),
    Keychain: async () => KEEPINGS[(await keeping().catch(() => 'unreadable' as const)) ?? 'undecided'],
    'Variables set': () => variables.sort(),
    PATH: () => [...new Set(path.split(delimiter))].filter(Boolean),
    Commands: () => Promise.all(RUNNERS.map(runner)),
    Sandboxes: () => sandboxes(path),
    'Tap launcher': () => `${launcherPath()}${existsSync(launcherPath()) ? '' : ' (not found)'}`,
    Taps: taps,
  }
}

export async function doctor(): Promise<ExitCode> {
  adoptLoginShell()
  const readers = Object.entries(factReaders(await searchPath()))
  const width = Math.max(...readers.map(([label]) => label.length)) + 2
  const home = join(homedir(), sep)
  const shown = (text: string): string => oneLine(home === sep ? text : text.replaceAll(home, `~${sep}`), 1000)
  const rows = readers.map(async ([label, read]) => {
    const fact = await Promise.resolve()
      .then(read)
      .catch((error: unknown) => `unknown: ${messageOf(error)}`)
    const lines = [fact].flat().map(shown)
    return `${label.padEnd(width)}${lines.join(`\n${' '.repeat(width)}`) || 'none'}\n`
  })
  await print(await Promise.all(rows))
  return EXIT.fine
}
