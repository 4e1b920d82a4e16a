/** Finds the TCP ports that a server's processes listen on. Only Linux shows them without another program. */
import { readdir, readFile, readlink } from 'node:fs/promises'
import { livingMembers } from '../transport/process-tree'

/** A row of /proc/PID/net/tcp in the state 0A, which is listening: its port in hex, and then its socket's inode. */
const LISTENING_ROW = /^ *\d+: [\dA-F]+:([\dA-F]{4}) \S+ 0A(?: +\S+){5} +(\d+) /gm

/** A process may end, or close a file, while it is looked at. What is gone counts as empty. */
async function portsOf(pid: number): Promise<number[]> {
  const descriptors = await readdir(`/proc/${pid}/fd`).catch(() => [])
  const files = await Promise.all(descriptors.map((fd) => readlink(`/proc/${pid}/fd/${fd}`).catch(() => '')))
  const tables = await Promise.all(
    ['tcp', 'tcp6'].map((table) => readFile(`/proc/${pid}/net/${table}`, 'latin1').catch(() => '')),
  )
  return [...tables.join('\n').matchAll(LISTENING_ROW)]
    .filter(([, , inode]) => files.includes(`socket:[${inode}]`))
    .map(([, port = '']) => Number.parseInt(port, 16))
}

export async function listeningPorts(root: number): Promise<number[]> {
  if (process.platform !== 'linux') return []
  const ports = await Promise.all(Array.from(await livingMembers(root, new Set()), portsOf))
  return [...new Set(ports.flat())].sort((a, b) => a - b)
}
