/** Wraps a launch so that the server has a read-only file system and no network. With no sandbox to be had, it fails. */
import { existsSync } from 'node:fs'
import { isAbsolute } from 'node:path'
import which from 'which'
import { oneLine } from '@shared/format'
import type { StdioServer } from '@shared/server'
import { dataPath } from '../util/paths'
import { type Trial, tryProgram } from './try-program'
import { type Launch, Unreachable } from './transport'

/** The system's sockets are here, and a socket works through a read-only mount. Each gets an empty folder in memory. */
const EMPTIED = ['/tmp', '/run']

export const CONTAINER_ENGINES = ['docker', 'podman']

const noSandbox = (cause: string, advice: string): Unreachable =>
  new Unreachable(`The server is set to run in a sandbox, and ${cause}, so it was not started. ${advice}`, 'no sandbox')

/** A client with no engine behind it is common, so each is asked. One that has the image is taken first. */
async function containerEngine(image: string, env: NodeJS.ProcessEnv): Promise<string> {
  let trials: Trial[] = []
  for (const question of [['image', 'inspect', image], ['version']]) {
    trials = []
    for (const name of CONTAINER_ENGINES) {
      const trial = await tryProgram(name, question, env)
      if (trial?.works) return trial.file
      if (trial) trials.push(trial)
    }
  }
  if (trials.length === 0) throw noSandbox('docker or podman was not found', 'Install one of them.')
  const answers = trials.map(({ file, said }) => `\n${file}: ${oneLine(said, 300)}`)
  throw noSandbox('no container engine is running', `Start one.${answers.join('')}`)
}

export async function inBubblewrap({ file, args, cwd, env }: Launch): Promise<Launch> {
  const bwrap = await which('bwrap', { path: env.PATH, nothrow: true })
  if (!bwrap) throw noSandbox('bwrap was not found', 'Install bubblewrap (Linux only), or give a container image.')
  const needed = [cwd, file, ...args].filter(
    (path) => isAbsolute(path) && EMPTIED.some((folder) => path.startsWith(`${folder}/`)) && existsSync(path),
  )
  const mounts = [
    ['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'],
    ...EMPTIED.filter(existsSync).map((folder) => ['--tmpfs', folder]),
    ...needed.map((path) => ['--ro-bind', path, path]),
    // The data folder holds other servers' secrets and sessions.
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
  const file = await containerEngine(image, env)
  const name = `wirescope-${process.pid}-${Math.random().toString(36).slice(2)}`
  const lifetime = ['--rm', '-i', '--init', '--name', name]
  const isolation = ['--read-only', '--network', 'none', '--user', '65534:65534']
  const privileges = ['--cap-drop', 'ALL', '--security-opt', 'no-new-privileges']
  const folder = (server.cwd ?? server.workspaceFolder) ? ['--volume', `${cwd}:/work:ro`, '--workdir', '/work'] : []
  const variables = Object.keys(server.env ?? {}).flatMap((variable) => ['--env', variable])
  const command = ['--entrypoint', server.command, image, ...(server.args ?? [])]
  const args = ['run', ...lifetime, ...isolation, ...privileges, ...folder, ...variables, ...command]
  // A container outlives a client that is killed. Being run with --rm, it is removed once it has stopped.
  return { file, args, cwd, env, cleanup: [file, 'kill', name] }
}
