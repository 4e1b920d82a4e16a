import { stat } from 'node:fs/promises'
import { homedir } from 'node:os'
import { delimiter, resolve } from 'node:path'
import which from 'which'
import type { StdioServer } from '@shared/server'
import { installedPath } from '../util/paths'
import { inBubblewrap, inContainer } from './sandbox'
import { type Launch, timeout, Unreachable } from './transport'

const LOGIN_SHELL_WAIT_MS = 5000

export type Environment = Record<string, string | undefined>

/** A server that is started as a host would start it. It gets these variables in place of ours. */
export type HostedServer = StdioServer & { inherited?: Environment }

let loginShell: Promise<Environment> | undefined

/**
 * From now on, servers get the login shell's PATH. The app calls this as it starts, because a desktop hands it a bare
 * PATH. The command line has the user's own, and pays for a shell only when a command is not found there.
 */
export function adoptLoginShell(): void {
  loginShell ??= Promise.race([
    import('shell-env').then(({ shellEnv }) => shellEnv()).catch(() => ({})),
    timeout(LOGIN_SHELL_WAIT_MS, {}),
  ])
}

/** `${env:X}` is looked up in this environment. */
export async function loginEnvironment(): Promise<Environment> {
  return { ...(await loginShell), ...process.env }
}

/** What only our own PATH has, such as an active virtual environment, stays in front. */
export async function searchPath(): Promise<string> {
  const own = process.env.PATH ?? ''
  const login = (await loginShell)?.PATH?.split(delimiter).filter(Boolean)
  if (!login?.length) return own
  return [...own.split(delimiter).filter((folder) => folder && !login.includes(folder)), ...login].join(delimiter)
}

/** What a host that is started from the user's shell has. It is more than ours where a desktop has started us. */
export async function shellEnvironment(): Promise<Environment> {
  const named = Object.entries({ ...(await loginEnvironment()), PATH: await searchPath() })
  return Object.fromEntries(named.map(([name, value]) => [envName(name), value]))
}

export const expandHome = (path: string): string => path.replace(/^~(?=$|[\\/])/, () => homedir())

export const workingFolder = ({ workspaceFolder = '.', cwd = '.' }: StdioServer): string =>
  resolve(expandHome(workspaceFolder), expandHome(cwd))

/** Says how to run one of our own scripts, on plain Node and inside Electron alike. */
export function ownScript(name: string, args: string[]): { file: string; args: string[]; env: Record<string, string> } {
  const env: Record<string, string> = process.versions.electron ? { ELECTRON_RUN_AS_NODE: '1' } : {}
  return { file: process.execPath, args: [installedPath('out/main', name), ...args], env }
}

export async function planLaunch(server: HostedServer): Promise<Launch> {
  const launch = await planUnsandboxed(server)
  return server.sandbox && !server.sandbox.image ? inBubblewrap(launch) : launch
}

/** The environment is ours, then the login shell's PATH, then the server's own entries. */
async function planUnsandboxed(server: HostedServer): Promise<Launch> {
  const cwd = workingFolder(server)
  if (!(await stat(cwd).catch(() => undefined))?.isDirectory()) {
    throw new Unreachable(`The working folder ${cwd} does not exist. Create it, or choose another.`, 'no folder')
  }

  const env: NodeJS.ProcessEnv = {}
  const inherited = server.inherited ?? { ...process.env, PATH: await searchPath() }
  for (const [name, value] of Object.entries(inherited)) env[envName(name)] = value
  delete env.ELECTRON_RUN_AS_NODE
  for (const [name, value] of Object.entries(server.env ?? {})) env[envName(name)] = value

  if (server.sandbox?.image) return inContainer(server, server.sandbox.image, { cwd, env })
  const args = server.args ?? []
  if (server.command === 'wirescope') {
    const own = ownScript('cli.cjs', args)
    return { ...own, cwd, env: { ...env, ...own.env } }
  }

  const isPath = /[\\/]/.test(server.command)
  const command = isPath ? resolve(cwd, expandHome(server.command)) : server.command
  const file = await which(command, { path: env.PATH, nothrow: true })
  if (file) return { file, args, cwd, env }
  if (isPath) throw await notRunnable(command)
  if (!loginShell && !server.inherited) {
    adoptLoginShell()
    return planUnsandboxed(server)
  }
  const folders = [...new Set(env.PATH?.split(delimiter))].join(', ')
  const isOwnPath = Object.keys(server.env ?? {}).some((name) => envName(name) === 'PATH')
  const where = isOwnPath ? 'Looked in the PATH that its env sets' : 'Looked in'
  throw new Unreachable(`The command "${command}" was not found.\n${where}: ${folders}`, 'not found')
}

/** Windows ignores the case of these names, so `Path` and `PATH` must not both be passed. */
const envName = (name: string): string => (process.platform === 'win32' ? name.toUpperCase() : name)

async function notRunnable(file: string): Promise<Unreachable> {
  const found = await stat(file).catch(() => undefined)
  if (!found) return new Unreachable(`The command ${file} was not found. Check the path.`, 'not found')
  const advice = found.isDirectory() ? 'It is a folder' : 'Make it executable, or start it through its interpreter'
  return new Unreachable(`The command ${file} cannot be run. ${advice}.`, 'not runnable')
}
