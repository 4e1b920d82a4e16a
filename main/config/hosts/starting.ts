/** Where, and with what PATH, a host starts a command. Nothing is started here. */
import { existsSync, readdirSync } from 'node:fs'
import { homedir } from 'node:os'
import { delimiter, isAbsolute, join, resolve } from 'node:path'
import which from 'which'
import type { StdioServer } from '@shared/server'
import type { Obstacle } from '@shared/trials'
import { expandHome, searchPath, workingFolder } from '../../transport/launch'
import type { Profile } from './profile'
import { obstacleFrom } from './reading'
import { firstBytesOf } from './written'

function foldersAt(pattern: string): string[] {
  const [parent = '', rest] = expandHome(pattern).split('*')
  if (rest === undefined) return [parent]
  try {
    return readdirSync(parent)
      .sort()
      .map((name) => join(parent, name, rest))
  } catch {
    return [] // This computer has no such folder.
  }
}

/** Absent where it is the same as ours. */
export const pathOf = ({ path }: Profile): string | undefined => path.folders?.flatMap(foldersAt).join(delimiter)

/** A server that has no entry is taken to be in the project where it runs now. */
export function folderOf(server: StdioServer, { folder }: Profile, hasEntry: boolean): string {
  if (folder.start === 'root')
    return process.platform === 'win32' ? join(process.env.SystemRoot ?? 'C:\\Windows', 'System32') : '/'
  if (!hasEntry) return workingFolder(server)
  const project = server.workspaceFolder ?? (folder.start === 'project' ? '.' : homedir())
  return workingFolder({ ...server, workspaceFolder: project, cwd: folder.readsCwd ? server.cwd : undefined })
}

/** Says so if only the shell's PATH has the command. `file` is where it is. */
export async function commandOffPath(
  { command, env }: StdioServer,
  profile: Profile,
): Promise<{ obstacle: Obstacle; file: string } | undefined> {
  const path = pathOf(profile)
  if (path === undefined || env?.PATH !== undefined || /[\\/]/.test(command)) return undefined
  if (await which(command, { path, nothrow: true })) return undefined
  const file = await which(command, { path: await searchPath(), nothrow: true })
  if (!file) return undefined
  const obstacle = obstacleFrom(profile.path, 'host-start', {
    name: 'path',
    cause: `The command "${command}" is on your shell’s PATH, and not on the host’s.`,
    fix: `Write its full path: "command": ${JSON.stringify(resolve(file))}.`,
    evidence: [`The host’s PATH: ${path}`],
  })
  return { obstacle, file: resolve(file) }
}

/** Node hands a script with no `#!` line to a shell, and some hosts do not. */
export async function missingShebang(server: StdioServer, { path }: Profile): Promise<Obstacle | undefined> {
  if (!path.needsShebang || process.platform === 'win32' || server.sandbox?.image) return undefined
  const command = server.command.includes('/') ? resolve(workingFolder(server), server.command) : server.command
  const file = await which(command, { path: server.env?.PATH ?? (await searchPath()), nothrow: true })
  const start = file && (await firstBytesOf(file).catch(() => undefined))
  if (!start || !/^(?!#!)[\s -~]+$/.test(start.toString('latin1'))) return undefined
  return obstacleFrom(path, 'host-start', {
    name: 'shebang',
    cause: `${file} has no #! line, so the host cannot run it.`,
    fix: 'Begin it with #!/bin/sh, or the line of its own interpreter.',
  })
}

/** Wirescope expands a `~` in these two places, and most hosts do not. */
export function homeObstacles(server: StdioServer, { variables, folder }: Profile): Obstacle[] {
  if (variables.expandsHome) return []
  return Object.entries({ command: server.command, cwd: folder.readsCwd ? server.cwd : undefined }).flatMap(
    ([key, path]) => {
      if (path === undefined || expandHome(path) === path) return []
      const cause = `The host does not expand the ~ in "${key}".`
      const fix = `Write the full path: "${key}": ${JSON.stringify(expandHome(path))}.`
      return obstacleFrom(variables, 'host-config', { name: `home ${key}`, cause, fix })
    },
  )
}

const SCRIPT = /^(?:\.\.?[\\/]|[\w.-][\w./\\-]*\.(?:[cm]?[jt]s|py|rb|php|sh|jar|dll)$)/
/** Their arguments name files of another system. */
const ELSEWHERE = /(?:^|[\\/])(?:docker|podman|ssh|wsl|kubectl)(?:\.exe)?$/i

/** The words of the command that are paths from our folder, or look like paths, and lead nowhere from the host's. */
export function relativePaths(server: StdioServer, hostFolder: string): string[] {
  const { command, args = [] } = server
  if (ELSEWHERE.test(command)) return []
  const words = [...(/[\\/]/.test(command) ? [command] : []), ...args.map((arg) => arg.replace(/^--?[\w-]+=/, ''))]
  // A runner such as `uv --directory` looks in a folder that an argument names.
  const starts = [hostFolder, ...words.filter((word) => isAbsolute(word))]
  const ours = workingFolder(server)
  return words.filter((word) => {
    if (isAbsolute(word) || word.startsWith('~') || starts.some((start) => existsSync(resolve(start, word))))
      return false
    return SCRIPT.test(word) || (/[\\/.]/.test(word) && existsSync(resolve(ours, word)))
  })
}

/** It is not fatal in itself: only a run shows whether the server minds. */
export function folderObstacle(server: StdioServer, hostFolder: string, { folder }: Profile): Obstacle {
  const ours = workingFolder(server)
  const paths = relativePaths(server, hostFolder)
  const start = `The host ${server.cwd && !folder.readsCwd ? 'ignores "cwd" and ' : ''}starts it in ${hostFolder}`
  const changes = paths.map((path) => {
    const full = resolve(ours, path)
    return `${existsSync(full) ? JSON.stringify(full) : 'the full path'} for "${path}"`
  })
  const told =
    paths.length > 0
      ? {
          cause: `${start}, where the relative path "${paths[0]}" leads nowhere.`,
          fix: `Write ${changes.join(', and ')}.`,
        }
      : {
          cause: `${start}, and it needs the working folder ${ours}.`,
          fix: folder.readsCwd
            ? `Write "cwd": ${JSON.stringify(ours)}.`
            : 'Have the server find its files from its own place or by full paths, or start it through a script that changes to that folder.',
        }
  return obstacleFrom(folder, 'host-start', { name: 'folder', isFatal: false, ...told })
}
