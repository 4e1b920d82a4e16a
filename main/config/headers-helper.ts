/** Runs the command that gives a server's short-lived headers, as Claude Code's `headersHelper` does. */
import { messageOf } from '@shared/errors'
import { oneLine } from '@shared/format'
import { isJsonObject, tryParseJson } from '@shared/json/value'
import type { RemoteServer } from '@shared/server'
import { expandHome, loginEnvironment } from '../transport/launch'
import { runCommand } from '../transport/run-command'
import { LOSS_LABELS, Unreachable } from '../transport/transport'

const WAIT_MS = 10_000

const failure = (cause: string): Unreachable => new Unreachable(`The headers helper ${cause}`, 'helper failed')

async function outputOf(command: string, server: RemoteServer): Promise<string> {
  const cwd = server.workspaceFolder && expandHome(server.workspaceFolder)
  const env = {
    ...(await loginEnvironment()),
    CLAUDE_CODE_MCP_SERVER_NAME: server.name,
    CLAUDE_CODE_MCP_SERVER_URL: server.url,
  }
  const late = AbortSignal.timeout(WAIT_MS)
  const finished = await runCommand({ command, cwd }, env, late).catch((error: unknown) => {
    throw failure(late.aborted ? `did not end within ${WAIT_MS / 1000} s.` : `could not be run: ${messageOf(error)}.`)
  })
  if (finished.failure === undefined) return new TextDecoder().decode(finished.stdout)
  throw failure(`ended with ${finished.failure}. ${oneLine(finished.stderr.toString().trim(), 500)}`.trim())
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
