// The least that can stand between a host and its server: `pipe.mjs COMMAND ARG…`
import { spawn } from 'node:child_process'

const server = spawn(process.argv[2], process.argv.slice(3), { stdio: ['pipe', 'pipe', 'inherit'] })
process.stdin.pipe(server.stdin)
server.stdout.pipe(process.stdout)
