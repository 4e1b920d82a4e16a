// What `npm start`, `npm test` and `npm run bench` need before they can run. Each step does nothing when it is done.
import { spawnSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

process.chdir(fileURLToPath(new URL('..', import.meta.url)))

/** Runs a command to its end, and leaves with its exit code if it fails. */
export function run(command, args, options = {}) {
  const { status, error } = spawnSync(command, args, { stdio: 'inherit', ...options })
  if (status === 0) return
  if (error) console.error(`${command}: ${error.message}`)
  process.exit(status ?? 1)
}

export const npm = (...args) => run('npm', args, { shell: process.platform === 'win32' })

const succeeds = (command, ...args) => spawnSync(command, args, { stdio: 'ignore' }).status === 0
export const isOnPath = (command) => succeeds('sh', '-c', `command -v ${command}`)

function unlessDone(stampFile, stamp, step) {
  if (existsSync(stampFile) && readFileSync(stampFile, 'utf8') === stamp) return
  step()
  writeFileSync(stampFile, stamp)
}

const digest = (text) => createHash('sha256').update(text).digest('hex')

export function installAndBuild() {
  unlessDone('node_modules/.installed', digest(readFileSync('package-lock.json')), () => {
    console.error('Installing dependencies…')
    npm('ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error')
  })
  const sources = ['main', 'renderer', 'shared']
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((file) => join(folder, file)))
    .concat('electron.vite.config.ts', 'scripts/notices.mjs', 'package.json', 'package-lock.json')
  unlessDone('out/main/.built', digest(sources.map((file) => `${file} ${statSync(file).mtimeMs}`).join()), () => {
    console.error('Building…')
    npm('run', '--silent', 'build')
  })
}

const LIBRARIES = {
  'libgtk-3-0': 'libgtk-3.so.0',
  libnss3: 'libnss3.so',
  libgbm1: 'libgbm.so.1',
  libasound2: 'libasound.so.2',
}
const TEST_TOOLS = { xvfb: 'xvfb-run', xauth: 'xauth', iproute2: 'ip', curl: 'curl', openssl: 'openssl' }
/** Their tests are skipped where they are missing and cannot be installed. */
const OPTIONAL_TEST_TOOLS = { 'gnome-keyring': 'gnome-keyring-daemon', dbus: 'dbus-daemon', bubblewrap: 'bwrap' }

const canInstall = () => process.getuid() === 0 && isOnPath('apt-get')

/** Installs Debian packages when root on Debian, and otherwise names them. */
export function installSystemPackages(missing) {
  if (missing.length === 0) return
  if (!canInstall()) {
    console.error(`Missing system packages. On Debian or Ubuntu: sudo apt-get install ${missing.join(' ')}`)
    process.exit(2)
  }
  console.error(`Installing ${missing.join(' ')}…`)
  const quietly = { env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' }, stdio: ['ignore', 'ignore', 'inherit'] }
  run('apt-get', ['update', '-qq'], quietly)
  run('apt-get', ['install', '-y', '-qq', '--no-install-recommends', ...missing], quietly)
}

const missingFrom = (packages, isPresent) => Object.keys(packages).filter((name) => !isPresent(packages[name]))

/** Gives the path of an Electron that can start. */
export async function prepareElectron({ forTests }) {
  if (process.platform === 'linux') {
    const known = spawnSync('/sbin/ldconfig', ['-p'], { encoding: 'utf8' }).stdout
    // Without ldconfig there is no telling, and Electron will name what it lacks.
    const libraries = known ? missingFrom(LIBRARIES, (file) => known.includes(file)) : []
    const tools = forTests ? { ...TEST_TOOLS, ...(canInstall() && OPTIONAL_TEST_TOOLS) } : {}
    installSystemPackages([...libraries, ...missingFrom(tools, isOnPath)])
  }
  const { ensureElectron } = await import('../out/main/electron.cjs')
  try {
    return ensureElectron()
  } catch (error) {
    console.error(error.message)
    process.exit(2)
  }
}

export const playwright = (...args) => [process.execPath, 'node_modules/@playwright/test/cli.js', 'test', ...args]

/**
 * Runs a command on a virtual display. Some third-party servers listen on every interface, so where the system
 * allows it, the command gets a network with loopback alone. With `staysRoot`, root gets no user namespace, in which
 * Podman could mount nothing.
 */
export function runIsolated(command, electron, { staysRoot = false } = {}) {
  let words = command
  if (process.platform === 'linux') {
    words = ['xvfb-run', '-a', '-s', '-screen 0 1920x1200x24', ...words]
    const namespaces = staysRoot && process.getuid() === 0 ? '-n' : '-rn'
    if (succeeds('unshare', namespaces, 'ip', 'link', 'set', 'lo', 'up')) {
      words = ['unshare', namespaces, 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh', ...words]
    }
  }
  // With extra certificates named, each of the tests' many Node processes would parse them all as it starts.
  const env = { ...process.env, WAYLAND_DISPLAY: '', NODE_EXTRA_CA_CERTS: undefined, ELECTRON_BINARY: electron }
  run(words[0], words.slice(1), { env })
}
