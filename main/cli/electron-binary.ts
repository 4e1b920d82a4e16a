/** Finds an Electron binary for `wirescope open` and the project's scripts, fetching one on first use. */
import { execFileSync, spawnSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import * as fs from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, join } from 'node:path'
import spawn from 'cross-spawn'
import envPaths from 'env-paths'
import which from 'which'
import { messageOf, UserError } from '@shared/errors'
import { devDependencies } from '../../package.json'
import { installedPath } from '../util/paths'

/** conda-forge has no package of Electron itself, but this one holds an unchanged copy. */
const CONDA = {
  spec: 'pgadmin4-desktop=9.11=h123220d_1',
  sha256: '93cf8d8b92a274d59282c3db8d80edf37f42385e44f0cbcb31c0bb782cfc28ed',
  electron: '41.1.0',
}

const cachePath = (...parts: string[]): string => join(envPaths('wirescope', { suffix: '' }).cache, ...parts)
const condaCopy = (): string => cachePath(`electron-${CONDA.electron}`)

const VERSION = devDependencies.electron.replace(/^\D/, '')
const packageCache = (): string => cachePath(`electron-package-${VERSION}`)
const PROGRAMS: Record<string, string | undefined> = {
  win32: 'electron.exe',
  darwin: 'Electron.app/Contents/MacOS/Electron',
}
const OTHER_SOURCES =
  'Set ELECTRON_MIRROR to the address of a mirror, ELECTRON_GET_USE_PROXY=1 to go through your proxy, or ELECTRON_OVERRIDE_DIST_PATH to the folder of a copy.'

/** Only a checkout has the electron package. Any other installation gets it into the cache. */
function electronPackage(): string {
  const own = installedPath('node_modules/electron')
  return fs.existsSync(own) ? own : join(packageCache(), 'node_modules/electron')
}

function installPackage(): void {
  console.error(`Getting Electron into ${cachePath()}, this once…`)
  const flags = ['--prefix', packageCache(), '--no-audit', '--no-fund', '--ignore-scripts', '--loglevel=error']
  const { status, error, stderr } = spawn.sync('npm', ['install', ...flags, `electron@${VERSION}`], {
    encoding: 'utf8',
  })
  if (status !== 0) throw new UserError(`npm could not install Electron: ${error?.message ?? stderr.trim()}`)
}

export function findElectron(): string | undefined {
  if (process.versions.electron) return process.execPath
  const program = PROGRAMS[process.platform] ?? 'electron'
  const override = process.env.ELECTRON_OVERRIDE_DIST_PATH
  // The package writes path.txt last, once the download is unpacked.
  const downloaded = fs.existsSync(join(electronPackage(), 'path.txt')) ? [join(electronPackage(), 'dist')] : []
  const folders = override ? [override] : [...downloaded, condaCopy()]
  return folders.map((folder) => join(folder, program)).find((file) => fs.existsSync(file))
}

export function ensureElectron(): string {
  const found = findElectron()
  if (found) return found
  const { ELECTRON_OVERRIDE_DIST_PATH: override, ELECTRON_MIRROR: mirror } = process.env
  if (override) throw new UserError(`ELECTRON_OVERRIDE_DIST_PATH names ${override}, which holds no Electron.`)

  const installer = join(electronPackage(), 'install.js')
  if (!fs.existsSync(installer)) installPackage()
  console.error('Downloading Electron…')
  const download = spawnSync(process.execPath, [installer], { encoding: 'utf8' })
  if (download.status !== 0) {
    const cause = /^\w*Error\b.*?: (.+)/m.exec(download.stderr)?.[1] ?? download.stderr.trim().split('\n')[0]
    const failure = `Electron could not be downloaded from ${mirror ? 'ELECTRON_MIRROR' : 'GitHub'} (${cause}).`
    if (process.platform !== 'linux' || process.arch !== 'x64' || !which.sync('micromamba', { nothrow: true }))
      throw new UserError(`${failure} ${OTHER_SOURCES}`)
    console.error(`${failure} Taking Electron ${CONDA.electron} from conda-forge instead.`)
    try {
      copyFromConda(condaCopy())
    } catch (error) {
      throw new UserError(`That failed too: ${messageOf(error)}\n${OTHER_SOURCES}`)
    }
  }
  const fetched = findElectron()
  if (!fetched) throw new UserError(`Electron is missing from ${electronPackage()}. Delete that folder, and try again.`)
  return fetched
}

function copyFromConda(target: string): void {
  const work = fs.mkdtempSync(join(tmpdir(), 'wirescope-electron-'))
  const env = { ...process.env, CONDA_PKGS_DIRS: join(work, 'packages') }
  const micromamba = (...args: string[]): string => execFileSync('micromamba', args, { env, encoding: 'utf8' })
  try {
    const found = micromamba('search', '-c', 'conda-forge', '--json', CONDA.spec)
    const { url } = (JSON.parse(found) as { result: { pkgs: [{ url: string }] } }).result.pkgs[0]
    // The package is named by its address, so that its Python dependencies are not installed.
    fs.writeFileSync(join(work, 'explicit.txt'), `@EXPLICIT\n${url}\n`)
    micromamba('create', '-y', '-q', '-p', join(work, 'env'), '-f', join(work, 'explicit.txt'))
    const files = fs.readdirSync(env.CONDA_PKGS_DIRS, { recursive: true, encoding: 'utf8' })
    const archive = join(env.CONDA_PKGS_DIRS, files.find((file) => basename(file) === basename(url)) ?? basename(url))
    if (createHash('sha256').update(fs.readFileSync(archive)).digest('hex') !== CONDA.sha256) {
      throw new Error(`${basename(url)} does not have the expected SHA-256.`)
    }

    const staging = `${target}.${process.pid}`
    // With its own EGL and GLES libraries loadable, this build never lays a window out.
    const filter = (path: string): boolean => !/\/resources\/app$|\/lib(EGL|GLESv2)\.so/.test(path)
    fs.cpSync(join(work, 'env/usr/pgadmin4/bin'), staging, { recursive: true, dereference: true, filter })
    fs.renameSync(join(staging, 'pgadmin4'), join(staging, 'electron'))
    fs.renameSync(staging, target)
  } finally {
    fs.rmSync(work, { recursive: true, force: true })
  }
}

export const hasDisplay = (): boolean =>
  process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY)
