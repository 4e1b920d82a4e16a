/** A server that runs, and whose answer does not come, or does not come in a form that a client can use. */
import { formatDuration } from '@shared/format'
import { member } from '@shared/json/text'
import { type Cause, clientOf, hopOf, isOnStdio, triedIn } from '../cause'
import type { FailedRequest, Failure, Signs, StrayOutput } from '../signs'

const LISTENING = /\b(?:listening|running|serving|started|starting|available|ready|bound|listen)\b/i
const LOCAL_ADDRESS =
  /(https?:\/\/)?(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]|\*|(?<=\s)):(\d{2,5})(\/[\w./-]{0,100})?|\bport:? (\d{2,5})\b/i
const WORK_UNDER_WAY =
  /\b(?:loading|indexing|scanning|building|compiling|fetching|syncing|migrating|embedding|warming|connecting to|waiting for)\b|\d%/i
const WORK_DONE = /\b(?:done|ready|completed?|finished|failed|error|stdin|stdio|client|requests?|messages?)\b|100%/i
const NOT_THE_SERVER = /debugger|inspector|dashboard|metrics|callback|proxy|database|ws:\/\//i

/** A host that gives up may only close the connection. */
const isSilence = ({ request }: Failure, { exit, isLog }: Signs): boolean =>
  request === undefined
    ? isLog && !exit
    : request.ending === 'timeout' || (request.ending === 'closed' && isLog && !exit)

const timedOut = ({ request }: Failure): FailedRequest | undefined =>
  request?.ending === 'timeout' ? request : undefined

/** What the server wrote from when a request was sent. At a start, an answer to an earlier greeting counts too. */
function straysSince(signs: Signs, { kind, request }: Failure, wanted: StrayOutput['kind']): StrayOutput[] {
  const since = kind === 'start' ? -Infinity : (request?.sentAt ?? Infinity)
  return signs.strays.filter((stray) => stray.kind === wanted && stray.t >= since)
}

const textsSince = (signs: Signs, failure: Failure): string[] =>
  straysSince(signs, failure, 'text').map(({ text }) => text)

const waitOf = ({ sentAt, endedAt }: FailedRequest): string => formatDuration(endedAt - sentAt)

function addressIn(line: string): string | undefined {
  const found = LISTENING.test(line) && !NOT_THE_SERVER.test(line) ? LOCAL_ADDRESS.exec(line) : null
  if (!found) return undefined
  const [, scheme = 'http://', host = '', port = found[5], path = ''] = found
  const ending = path.replace(/[./]$/, '') || '/mcp'
  return `${scheme}${/^(?:localhost|\[::1\])$/i.test(host) ? host : '127.0.0.1'}:${port}${ending}`
}

export const SILENCE_CAUSES: Cause[] = [
  {
    name: 'no-line-feed',
    explains: ['start', 'request'],
    read: (signs, failure) =>
      failure.symptom.includes('no line feed') &&
      !textsSince(signs, failure).some((text) => /^content-length:/i.test(text)) && {
        cause: 'The server wrote its answer with no line feed after it, so the client went on waiting for the rest.',
        fix: 'End each message with "\\n".',
      },
  },
  {
    name: 'content-length-framing',
    explains: ['start'],
    read(signs, failure) {
      const written = textsSince(signs, failure).find((text) => /^content-length: ?\d+/i.test(text))
      const missed = isSilence(failure, signs) || signs.exit ? signs.stderr : []
      const complaint = missed.find((line) => /content-length/i.test(line) && /missing|no |invalid|header/i.test(line))
      if (!isOnStdio(signs) || !(written ?? complaint ?? triedIn(signs, 'content-length'))) return undefined
      return {
        cause: 'The server uses Content-Length framing, as a language server does. MCP on stdio has no such header.',
        fix: 'Read and write one JSON message on each line, with no header before it.',
        evidence: [written && `stdout: ${written}`, complaint && `stderr: ${complaint}`],
      }
    },
  },
  {
    name: 'answer-over-several-lines',
    explains: ['start', 'request'],
    read(signs, failure) {
      const lines = textsSince(signs, failure)
      const opening = lines.findIndex((line) => line.trim() === '{')
      const isMessage = opening !== -1 && lines.slice(opening).some((line) => /^\s*"jsonrpc"\s*:/.test(line))
      if (!isMessage || !isSilence(failure, signs)) return undefined
      return {
        cause: 'The server spreads its answer over several lines, and a client reads each line as one message.',
        fix: 'Write JSON with no indentation, so that each message is one line.',
        evidence: lines.slice(opening, opening + 3).map((line) => `stdout: ${line}`),
      }
    },
  },
  {
    name: 'answer-not-json',
    explains: ['start', 'request'],
    read(signs, failure) {
      const line = textsSince(signs, failure).find((text) => /\bjsonrpc\b/.test(text))
      if (line === undefined || !isSilence(failure, signs)) return undefined
      const evidence = [`stdout: ${line}`]
      const before = line.slice(0, Math.max(0, line.indexOf('{'))).trim()
      if (/^\s*\{\s*(?:'|jsonrpc)/.test(line))
        return {
          cause: 'The server prints its answer as its own language shows an object, which is not JSON.',
          fix: 'Serialize each message first, with json.dumps or JSON.stringify.',
          evidence,
        }
      if (before !== '')
        return {
          cause: `The server's answer has "${before.slice(0, 80)}" before it on the same line, so it cannot be read.`,
          fix: 'Write nothing to stdout but messages. Send logs, prompts and progress to stderr.',
          evidence,
        }
      return {
        cause: 'The server’s answer is not valid JSON, so the client dropped it and went on waiting.',
        fix: 'Write each message with a JSON library, whole and on one line. NaN and Infinity are not JSON.',
        evidence,
      }
    },
  },
  {
    name: 'answer-on-stderr',
    explains: ['start', 'request'],
    read(signs, failure) {
      const request = timedOut(failure)
      const isAnswer = (line: string): boolean =>
        line.startsWith('{') && member(line, 'id') === request?.id && member(line, 'result') !== undefined
      const line = request && request.answeredAt === undefined ? signs.stderr.find(isAnswer) : undefined
      if (!line) return undefined
      return {
        cause: 'The server writes its answers to stderr, where no client looks for them.',
        fix: 'Write messages to stdout. If stdout was redirected to keep logs off it, keep the real one for messages.',
        evidence: [`stderr: ${line}`],
      }
    },
  },
  {
    name: 'answer-with-wrong-id',
    explains: ['start', 'request'],
    read(signs, failure) {
      const request = timedOut(failure)
      const answers = straysSince(signs, failure, 'answer').filter(({ t }) => t >= (request?.sentAt ?? 0))
      // An error with no id that follows a notification is more likely about that.
      const answer = answers.findLast(({ id = 'null', afterNotification }) => id !== 'null' || !afterNotification)
      if (!request || request.answeredAt !== undefined || !answer) return undefined
      const given = answer.id === undefined ? 'no id' : `the id ${answer.id}`
      return {
        cause: `The server answered ${request.subject} with ${given}, and the request had the id ${request.id}.`,
        fix: 'Send the request’s id back exactly as it came, with the same type, also when it is 0.',
        evidence: [`The answer: ${answer.text}`],
      }
    },
  },
  {
    name: 'unflushed-stdout',
    explains: ['start'],
    read(signs, failure) {
      const request = timedOut(failure)
      if (request?.answeredAt === undefined || !isOnStdio(signs) || signs.isLog) return undefined
      const tried = triedIn(signs, 'end-stdin')
      if (tried === false) return undefined
      return {
        cause: 'The server holds its answers in a buffer until its stdin closes.',
        fix: 'Flush stdout after each message (in Python, flush=True or -u), and read stdin a line at a time.',
        evidence: [`Its answer to ${request.method} came only when the connection was being closed.`],
        isGuess: tried === undefined,
        experiment: 'end-stdin',
      }
    },
  },
  {
    name: 'one-request-at-a-time',
    explains: ['request', 'start'],
    read(signs, failure) {
      const request = timedOut(failure)
      const post = hopOf(signs, request)
      if (!request || !post || (post.respondedAt ?? Infinity) <= request.endedAt) return undefined
      const stream = signs.hops.find(
        ({ method, sentAt, endedAt = Infinity }) =>
          method === 'GET' && sentAt <= request.endedAt && endedAt >= request.endedAt,
      )
      const tried = triedIn(signs, 'drop-stream')
      if (!stream || tried === false) return undefined
      const servedBeside = signs.hops.some(
        ({ method, respondedAt = Infinity }) =>
          method === 'POST' && respondedAt > (stream.respondedAt ?? stream.sentAt) && respondedAt < request.endedAt,
      )
      // A tool may simply be slow, and a list hardly ever is.
      if (!tried && (servedBeside || request.method === 'tools/call')) return undefined
      return {
        cause: 'The server can serve only one request at a time, and the GET for its event stream holds it.',
        fix: 'Serve requests side by side (threads, more workers or an async server), or answer the GET with 405.',
        evidence: [`While GET ${stream.url} was open, ${request.subject} got not even a response's headers.`],
        isGuess: tried === undefined,
        experiment: 'drop-stream',
      }
    },
  },
  {
    name: 'slow-answer',
    explains: ['start', 'request'],
    read(signs, failure) {
      const request = timedOut(failure)
      if (request?.answeredAt === undefined) return undefined
      const isStart = failure.kind === 'start'
      const took = `took ${formatDuration(request.answeredAt - request.sentAt)} to answer ${request.subject}`
      return {
        cause: `The server ${took}, and ${clientOf(signs)} gave up after ${waitOf(request)}.`,
        fix: isStart
          ? 'Answer the handshake first, and load what is slow afterwards. Or allow it more time to start.'
          : 'Report progress during long work, or return at once with a task. Or allow the call more time.',
        // On stdio, an answer that was held in a buffer looks the same.
        isGuess: isStart && isOnStdio(signs) && !signs.isLog && triedIn(signs, 'end-stdin') === undefined,
      }
    },
  },
  {
    name: 'http-server-on-stdio',
    explains: ['start'],
    read(signs, failure) {
      const lines = [...signs.stderr, ...textsSince(signs, failure)]
      const announcing = lines.filter((line) => addressIn(line) !== undefined)
      const line = announcing.find((text) => /\/(?:mcp|sse)\b/.test(text)) ?? announcing.at(-1)
      if (!line || !isOnStdio(signs) || !isSilence(failure, signs) || signs.lastAnswerAt !== undefined) return undefined
      const address = addressIn(line) ?? ''
      return {
        cause: `The server listens for HTTP on ${new URL(address).host}, and does not read messages from stdin.`,
        fix: `Start it yourself and connect to it by its URL, ${address}. Or switch it to its stdio transport.`,
        evidence: [`It wrote: ${line.trim()}`],
      }
    },
  },
  {
    name: 'busy-before-handshake',
    explains: ['start'],
    read(signs, failure) {
      const last = signs.stderr.findLast((line) => line.trim() !== '')?.trim() ?? ''
      if (!isOnStdio(signs) || !isSilence(failure, signs) || signs.lastAnswerAt !== undefined) return undefined
      if (!WORK_UNDER_WAY.test(last) || WORK_DONE.test(last)) return undefined
      return {
        cause: `The server does slow work before it answers the handshake, and was still at it when ${clientOf(signs)} gave up: ${last}`,
        fix: 'Answer the handshake first, and do that work afterwards or in the background. Or allow it more time to start.',
        isGuess: true,
      }
    },
  },
  {
    name: 'listens-on-a-port',
    explains: ['start'],
    read(signs, failure) {
      const otherUses = signs.stderr.filter((line) => NOT_THE_SERVER.test(line))
      const port = signs.ports?.find((number) => !otherUses.some((line) => line.includes(`:${number}`)))
      if (port === undefined || !isSilence(failure, signs) || signs.lastAnswerAt !== undefined) return undefined
      return {
        cause: `The server listens on port ${port} and does not answer on stdio, so it serves HTTP.`,
        fix: `Start it yourself and connect to it by its URL, perhaps http://127.0.0.1:${port}/mcp. Or switch it to its stdio transport.`,
        isGuess: true,
        experiment: 'content-length',
      }
    },
  },
  {
    name: 'text-in-place-of-answer',
    explains: ['request'],
    read(signs, failure) {
      const request = timedOut(failure)
      const text = request && textsSince(signs, failure).find((line) => line.trim() !== '')
      if (!request || !text) return undefined
      return {
        cause: `${request.subject} got no answer, and the server wrote output that is not JSON-RPC: ${text}`,
        fix: 'Return a result, and do not print it. Write logs to stderr, and see that every path ends in an answer.',
      }
    },
  },
]
