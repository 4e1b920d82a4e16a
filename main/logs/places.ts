/** Where hosts keep the logs of their servers. */
import { readdir, stat } from 'node:fs/promises'
import { homedir } from 'node:os'
import { basename, join } from 'node:path'
import type { HostLog } from '@shared/ipc/logs'
import { serverOfClaudeCodeLog } from './claude-code'
import { serverOfCursorLog } from './cursor'
import { serverOfVsCodeLog } from './vscode'

type LogPlace = Pick<HostLog, 'host' | 'server' | 'path'>

/** VS Code begins a folder of logs at each start, named by the time. */
const MOST_STARTS = 10

export async function pathsIn(folder: string, pattern: RegExp): Promise<string[]> {
  const names = await readdir(folder).catch(() => [])
  return names
    .filter((name) => pattern.test(name))
    .sort()
    .map((name) => join(folder, name))
}

const pathsInAll = async (folders: string[], pattern: RegExp): Promise<string[]> =>
  (await Promise.all(folders.map((folder) => pathsIn(folder, pattern)))).flat()

/** Where desktop programs keep their settings. */
export function appFolder(env = process.env): string {
  if (process.platform === 'darwin') return join(homedir(), 'Library/Application Support')
  return (process.platform === 'win32' ? env.APPDATA : env.XDG_CONFIG_HOME) || join(homedir(), '.config')
}

const localFolder = (env = process.env): string => env.LOCALAPPDATA ?? join(homedir(), 'AppData/Local')

/** The Microsoft Store's Claude keeps its own copy of the roaming folder. */
export async function claudeFolders(env = process.env): Promise<string[]> {
  const storeCopies = await pathsIn(join(localFolder(env), 'Packages'), /^Claude_/)
  return [join(appFolder(env), 'Claude'), ...storeCopies.map((copy) => join(copy, 'LocalCache/Roaming/Claude'))]
}

async function ofClaudeDesktop(): Promise<LogPlace[]> {
  const besideSettings = (await claudeFolders()).map((folder) => join(folder, 'logs'))
  const folders = [join(homedir(), 'Library/Logs/Claude'), join(localFolder(), 'Claude/Logs'), ...besideSettings]
  return (await pathsInAll(folders, /^mcp-server-.+\.log$/)).map((path) => ({
    host: 'Claude Desktop',
    server: basename(path, '.log').slice('mcp-server-'.length),
    path,
  }))
}

const lastStartsOf = async (editor: string): Promise<string[]> =>
  (await pathsIn(join(appFolder(), editor, 'logs'), /^\d{8}T/)).slice(-MOST_STARTS)

async function ofEditor(folder: string, host: string): Promise<LogPlace[]> {
  const starts = await lastStartsOf(folder)
  const paths = await pathsInAll(await pathsInAll(starts, /^window/), /^mcpServer\..+\.log$/)
  return paths.map((path) => ({ host, server: serverOfVsCodeLog(basename(path)) ?? '', path }))
}

/** Cursor first kept these with the logs of its extensions, and now keeps them at the top of a start's folder. */
async function ofCursor(): Promise<LogPlace[]> {
  const starts = await lastStartsOf('Cursor')
  const hosts = (await pathsInAll(starts, /^window/)).map((folder) => join(folder, 'exthost'))
  const paths = await pathsInAll([...starts, ...(await pathsInAll(hosts, /^anysphere\.cursor-mcp$/))], /\.log$/)
  return paths.flatMap((path) => {
    const server = serverOfCursorLog(basename(path))
    return server ? [{ host: 'Cursor', server, path }] : []
  })
}

/** Claude Code has a folder for each project, and in it one for each server, with a file for each of its own starts. */
async function ofClaudeCode(): Promise<LogPlace[]> {
  const caches = [
    join(homedir(), 'Library/Caches/claude-cli-nodejs'),
    join(localFolder(), 'claude-cli-nodejs/Cache'),
    join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'claude-cli-nodejs'),
  ]
  const folders = await pathsInAll(await pathsInAll(caches, /./), /^mcp-logs-/)
  const newest = await Promise.all(folders.map(async (folder) => (await pathsIn(folder, /\.(?:jsonl|txt)$/)).slice(-1)))
  return newest.flat().map((path) => ({ host: 'Claude Code', server: serverOfClaudeCodeLog(path) ?? '', path }))
}

/** For each server of each host, its newest log that is not empty. The most recently written comes first. */
export async function findHostLogs(): Promise<HostLog[]> {
  const found = await Promise.all([
    ofClaudeDesktop(),
    ofClaudeCode(),
    ofCursor(),
    ofEditor('Code', 'VS Code'),
    ofEditor('Code - Insiders', 'VS Code Insiders'),
    ofEditor('VSCodium', 'VSCodium'),
  ])
  const logs: HostLog[] = []
  for (const log of found.flat()) {
    const file = await stat(log.path).catch(() => undefined)
    if (file?.isFile() && file.size > 0) logs.push({ ...log, size: file.size, writtenAt: file.mtimeMs })
  }
  const newest = new Map(
    logs.sort((a, b) => a.writtenAt - b.writtenAt).map((log) => [`${log.host} ${log.server}`, log]),
  )
  return [...newest.values()].sort((a, b) => b.writtenAt - a.writtenAt)
}
