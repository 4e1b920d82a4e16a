/** Runs the command that gives a server's short-lived headers, as Claude Code's `headersHelper` does. */
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { messageOf } from '@shared/errors'
import { oneLine } from '@shared/format'
import { isJsonObject, tryParseJson } from '@shared/json/value'
import type { RemoteServer } from '@shared/server'
import { expandHome, loginEnvironment } from '../transport/launch'
import { endTree } from '../transport/process-tree'
import { LOSS_LABELS, Unreachable } from '../transport/transport'
import { readUpTo } from '../util/bytes'

const WAIT_MS = 10_000
const MAX_OUTPUT_BYTES = 1024 * 1024

const failure = (cause: string): Unreachable => new Unreachable(`The headers helper ${cause}`, 'helper failed')

async function outputOf(command: string, server: RemoteServer): Promise<string> {
  const child = spawn(command, {
    shell: true,
    cwd: server.workspaceFolder && expandHome(server.workspaceFolder),
    env: {
      ...(await loginEnvironment()),
      CLAUDE_CODE_MCP_SERVER_NAME: server.name,
      CLAUDE_CODE_MCP_SERVER_URL: server.url,
    },
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: process.platform !== 'win32',
    windowsHide: true,
  })
  const timeout = AbortSignal.timeout(WAIT_MS)
  const exited = new Promise((resolve) => child.once('exit', resolve))
  try {
    const [out, err] = await Promise.all([
      readUpTo(child.stdout, MAX_OUTPUT_BYTES),
      readUpTo(child.stderr, MAX_OUTPUT_BYTES),
      once(child, 'close', { signal: timeout }),
    ])
    if (child.exitCode === 0) return new TextDecoder().decode(out)
    throw failure(
      `ended with ${child.signalCode ?? `code ${child.exitCode}`}. ${oneLine(err.toString().trim(), 500)}`.trim(),
    )
  } catch (error) {
    if (error instanceof Unreachable) throw error
    if (child.pid !== undefined) await endTree(child.pid, () => {}, exited)
    throw failure(
      timeout.aborted ? `did not end within ${WAIT_MS / 1000} s.` : `could not be run: ${messageOf(error)}.`,
    )
  }
}

/** The server with its helper's headers, which win over the fixed ones. */
export async function withHelperHeaders(server: RemoteServer): Promise<RemoteServer> {
  if (!server.headersHelper) return server
  const { command, isAllowed } = server.headersHelper
  if (!isAllowed)
    throw new Unreachable(
      `This server gets its headers from a command, which has not been allowed to run: ${oneLine(command, 2000)}`,
      LOSS_LABELS.helper,
    )
  const printed = tryParseJson(await outputOf(command, server))
  // What it printed may hold a token, and so stays out of the message.
  if (!isJsonObject(printed) || [...printed.values()].some((value) => value !== null && typeof value !== 'string'))
    throw failure('must print one JSON object of header names and text values, and printed something else.')
  const given = [...printed].filter((header): header is [string, string] => Boolean(header[1]))
  const names = given.map(([name]) => name.toLowerCase())
  const fixed = Object.entries(server.headers ?? {}).filter(([name]) => !names.includes(name.toLowerCase()))
  return { ...server, headers: Object.fromEntries([...fixed, ...given]) }
}
