/** Wraps a launch so that the server has a read-only file system and no network. With no sandbox to be had, it fails. */
import { existsSync } from 'node:fs'
import { isAbsolute } from 'node:path'
import which from 'which'
import type { StdioServer } from '@shared/server'
import { dataPath } from '../util/paths'
import { type Launch, Unreachable } from './transport'

/** The system's sockets are here, and a socket works through a read-only mount. Each gets an empty folder in memory. */
const EMPTIED = ['/tmp', '/run']

async function engineAmong(names: string[], { PATH }: NodeJS.ProcessEnv, advice: string): Promise<string> {
  for (const name of names) {
    const file = await which(name, { path: PATH, nothrow: true })
    if (file) return file
  }
  throw new Unreachable(
    `The server is set to run in a sandbox, and ${names.join(' or ')} was not found, so it was not started. ${advice}`,
    'no sandbox',
  )
}

export async function inBubblewrap({ file, args, cwd, env }: Launch): Promise<Launch> {
  const bwrap = await engineAmong(['bwrap'], env, 'Install bubblewrap (Linux only), or give a container image.')
  const needed = [cwd, file, ...args].filter(
    (path) => isAbsolute(path) && EMPTIED.some((folder) => path.startsWith(`${folder}/`)) && existsSync(path),
  )
  const mounts = [
    ['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'],
    ...EMPTIED.filter(existsSync).map((folder) => ['--tmpfs', folder]),
    ...needed.map((path) => ['--ro-bind', path, path]),
    // Other servers' secrets and sessions.
    existsSync(dataPath()) ? ['--tmpfs', dataPath()] : [],
  ]
  const limits = ['--unshare-all', '--cap-drop', 'ALL', '--die-with-parent', '--chdir', cwd]
  return { file: bwrap, args: [...mounts.flat(), ...limits, '--', file, ...args], cwd, env }
}

/** The command is the image's, so it is not looked for here. Values go by name, and stay off the command line. */
export async function inContainer(
  server: StdioServer,
  image: string,
  { cwd, env }: Pick<Launch, 'cwd' | 'env'>,
): Promise<Launch> {
  if (!/^\w[\w./:@-]*$/.test(image))
    throw new Unreachable(`"${image}" is not the name of a container image.`, 'no sandbox')
  const file = await engineAmong(['docker', 'podman'], env, 'Install one of them.')
  const limits = [
    '--rm',
    '-i',
    '--init',
    '--read-only',
    '--network',
    'none',
    '--user',
    '65534:65534',
    '--cap-drop',
    'ALL',
    '--security-opt',
    'no-new-privileges',
  ]
  const folder = (server.cwd ?? server.workspaceFolder) ? ['--volume', `${cwd}:/work:ro`, '--workdir', '/work'] : []
  const variables = Object.keys(server.env ?? {}).flatMap((name) => ['--env', name])
  return {
    file,
    args: ['run', ...limits, ...folder, ...variables, '--entrypoint', server.command, image, ...(server.args ?? [])],
    cwd,
    env,
  }
}
