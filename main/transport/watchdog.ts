/**
 * Runs beside each stdio server, and ends its process tree if Wirescope is killed. Its stdin closes when Wirescope
 * dies. Descriptor 3 is a second handle on the server's stdin, which keeps the server from leaving, and orphaning its
 * children, before the tree has been read.
 */
import { closeSync } from 'node:fs'
import { endTree } from './process-tree'

const root = Number(process.argv[2])

process.stdin.on('close', () => void endTree(root, () => process.platform === 'win32' || closeSync(3))).resume()
