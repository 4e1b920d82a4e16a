/** Where the evidence fits several causes, one harmless try tells them apart. None of these calls a tool. */
import { once } from 'node:events'
import { envelopesOf } from '@shared/envelope'
import { messageOf } from '@shared/errors'
import { formatDuration } from '@shared/format'
import { NEWEST_LEGACY_REVISION } from '@shared/revisions'
import type { Server, StdioServer } from '@shared/server'
import type { Connection } from '../client/connection'
import type { ExperimentName } from '../diagnosis/cause'
import { CLIENT_INFO } from '../protocol/era'
import { initializeRequest } from '../protocol/legacy-era'
import { requestText } from '../protocol/messages'
import { planLaunch } from '../transport/launch'
import { spawnServer } from '../transport/spawn'
import { timeout } from '../transport/transport'

const LONGEST_WAIT_MS = 10_000
const MOST_OUTPUT = 64 * 1024

interface Trial {
  connection: Connection
  /** With its variables filled in. */
  server: Server
  signal: AbortSignal | undefined
}

interface Outcome {
  worked: boolean
  waitedMs: number
}

const WHAT_IS_TRIED: Record<ExperimentName, string> = {
  'content-length': 'starting it again, and sending initialize with Content-Length framing',
  'end-stdin': 'starting it again, sending initialize and closing its stdin at once',
  'drop-stream': 'closing the GET for its event stream, and sending a ping',
}

function greeting(): string {
  const { method, params } = initializeRequest(NEWEST_LEGACY_REVISION, { capabilities: '{}', info: CLIENT_INFO })
  return requestText('1', method, params)
}

const holdsAnswer = (output: string): boolean =>
  output.split(/\r?\n/).some((line) => envelopesOf(Buffer.from(line))?.some(({ hasResult }) => hasResult))

/** Starts the server once more, writes this to it, and waits for a result in any framing. */
async function startAgain(
  { server, signal }: Trial,
  input: string,
  endsInput: boolean,
  waitMs: number,
): Promise<Outcome> {
  const stdio = server as StdioServer
  const { child, end } = await spawnServer(await planLaunch(stdio), stdio, () => {})
  const startedAt = performance.now()
  let output = ''
  const answered = new Promise<boolean>((resolve) => {
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      output = (output + text).slice(-MOST_OUTPUT)
      if (holdsAnswer(output)) resolve(true)
    })
    child.once('close', () => resolve(false))
  })
  child.stderr.resume()
  child.stdin.write(input)
  if (endsInput) child.stdin.end()
  const stopped = signal ? [once(signal, 'abort').then(() => false)] : []
  const worked = await Promise.race([answered, timeout(waitMs, false), ...stopped])
  const waitedMs = performance.now() - startedAt
  await end(true)
  return { worked, waitedMs }
}

async function dropStream({ connection, signal }: Trial, timeoutMs: number): Promise<Outcome> {
  const startedAt = performance.now()
  connection.transport.stopListening?.()
  const aside = 'To see whether the open event stream keeps the server from answering.'
  const { status } = await connection.request('ping', undefined, { aside, signal, timeoutMs })
  return { worked: status !== 'failed', waitedMs: performance.now() - startedAt }
}

function carryOut(name: ExperimentName, trial: Trial): Promise<Outcome> {
  const waitMs = Math.min(trial.connection.startupMs, LONGEST_WAIT_MS)
  if (name === 'drop-stream') return dropStream(trial, waitMs)
  const body = greeting()
  // A server that is only slow needs the whole time again, so an answer well inside it shows the buffer.
  if (name === 'end-stdin')
    return startAgain(trial, `${body}\n`, true, Math.min(trial.connection.startupMs * 0.75, waitMs))
  return startAgain(trial, `Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`, false, waitMs)
}

/** Tries what the connection's latest diagnosis asks for, if anything, and puts the outcome in the session. */
export async function tryExperiment(trial: Trial, tell: (message: string) => void): Promise<void> {
  const { connection, server, signal } = trial
  const name = connection.diagnosis.latest?.experiment
  const isPossible = name === 'drop-stream' ? connection.isOpen : server.transport === 'stdio'
  if (!name || !isPossible || signal?.aborted) return
  tell(`To find the cause, Wirescope is ${WHAT_IS_TRIED[name]}.`)
  const tried = `Wirescope tried ${WHAT_IS_TRIED[name]}`
  try {
    const { worked, waitedMs } = await carryOut(name, trial)
    const outcome = `${worked ? 'it answered after' : 'no answer came in'} ${formatDuration(waitedMs)}`
    if (!signal?.aborted)
      connection.peer.record({ event: 'experiment', name, worked, message: `${tried}: ${outcome}.` })
  } catch (error) {
    tell(`That could not be tried. ${messageOf(error)}`)
  }
}
