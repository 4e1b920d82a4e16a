/**
 * Runs beside each stdio server, and ends its process tree if Wirescope is killed. Its stdin closes when Wirescope
 * dies. Descriptor 3 is a second handle on the server's stdin, which keeps the server from leaving, and orphaning its
 * children, before the tree has been read.
 */
import { closeSync } from 'node:fs'
import { cleanUp, endTree } from './process-tree'

const [root, ...cleanup] = process.argv.slice(2)

async function endServer(): Promise<void> {
  await endTree(Number(root), () => process.platform === 'win32' || closeSync(3))
  await cleanUp({ cleanup, env: process.env })
}

process.stdin.on('close', endServer).resume()
