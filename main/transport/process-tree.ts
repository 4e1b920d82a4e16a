import { execFile } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import { sendSignal } from '../util/signal'
import { type Launch, timeout } from './transport'

const run = promisify(execFile)

/** How long a server has to leave after its input ends, and again after SIGTERM. */
export const GRACE_MS = 1000
const POLL_MS = 15
const CLEANUP_MS = 10_000

interface ProcessEntry {
  pid: number
  parent: number
  group: number
}

function linuxEntry(pid: number): ProcessEntry | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'latin1')
    const [state, parent, group] = stat.slice(stat.lastIndexOf(')') + 2).split(' ')
    return state === 'Z' ? undefined : { pid, parent: Number(parent), group: Number(group) }
  } catch {
    return undefined // The process has just ended.
  }
}

/** The processes that are running. A zombie is not. */
async function processTable(): Promise<ProcessEntry[]> {
  if (process.platform === 'linux') {
    const pids = readdirSync('/proc').map(Number).filter(Number.isInteger)
    return pids.map(linuxEntry).filter((entry) => entry !== undefined)
  }
  const { stdout } = await run('/bin/ps', ['-A', '-o', 'pid=,ppid=,pgid=,stat='])
  const rows = [...stdout.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z ]/gm)]
  return rows.map(([, pid, parent, group]) => ({ pid: Number(pid), parent: Number(parent), group: Number(group) }))
}

/** The living members of a tree: its process group, those known from before, and all that these have started. */
export async function livingMembers(root: number, known: Set<number>): Promise<Set<number>> {
  // Reading the table is slow, and most servers leave nothing behind.
  if (![-root, ...known].some((pid) => sendSignal(pid, 0))) return new Set()
  const table = await processTable()
  const members = new Set(table.filter(({ pid, group }) => group === root || known.has(pid)).map(({ pid }) => pid))
  for (const member of members) for (const { pid, parent } of table) if (parent === member) members.add(pid)
  return members
}

/**
 * Ends a server that leads its own process group, and all it started: first by ending its input, then by SIGTERM, then
 * by SIGKILL. The tree is read before `endInput`, since a child in another group is hard to find once its parent left.
 * The server's parent can give `exited`, which spares the polling. With `isHurried`, SIGTERM does not wait its turn.
 */
export async function endTree(
  root: number,
  endInput: () => void,
  exited?: Promise<unknown>,
  isHurried = false,
): Promise<void> {
  if (process.platform === 'win32') {
    // Only a living parent leads taskkill to the children, so there is no graceful step here.
    // By its bare name, Windows would look for it in the working folder first.
    const taskkill = join(process.env.SystemRoot ?? 'C:\\Windows', 'System32/taskkill.exe')
    if (sendSignal(root, 0))
      await run(taskkill, ['/pid', String(root), '/t', '/f'], { windowsHide: true }).catch(() =>
        sendSignal(root, 'SIGKILL'),
      )
    return endInput()
  }
  let members = await livingMembers(root, new Set())
  endInput()
  if (isHurried) for (const pid of members) sendSignal(pid, 'SIGTERM')
  for (const signal of [undefined, 'SIGTERM', 'SIGKILL']) {
    if (signal) for (const pid of members) sendSignal(pid, signal)
    const isWaiting = (): boolean => (signal ? members.size > 0 : members.has(root))
    const deadline = Date.now() + GRACE_MS
    while (isWaiting() && Date.now() < deadline) {
      await (exited && !signal ? Promise.race([exited, timeout(GRACE_MS, undefined)]) : sleep(POLL_MS))
      members = await livingMembers(root, members)
    }
  }
}

export async function cleanUp({ cleanup: [file, ...args] = [], env }: Pick<Launch, 'cleanup' | 'env'>): Promise<void> {
  if (file) await run(file, args, { env, timeout: CLEANUP_MS, windowsHide: true }).catch(() => {})
}
