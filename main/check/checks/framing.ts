/** Whether each frame is a well-formed message, with a fitting id. */
import { idKey, messageText } from '@shared/envelope'
import { OPEN_ARRAY, OPEN_OBJECT, textIn } from '@shared/json/bytes'
import { member, quote, stringAt } from '@shared/json/text'
import { type Flaw, FLAWS } from '@shared/traffic'
import { flawBit } from '../../session/row-table'
import type { Check, Hit, ServerMessage } from '../check'
import { LONGEST_STUDIED } from '../session-state'

const NULL_START = 0x6e

const flawAmong = ({ flawBits }: ServerMessage, ...flaws: Flaw[]): Flaw | undefined =>
  flaws.find((flaw) => flawBits & flawBit(flaw))
const excerpt = ({ frame }: ServerMessage): string => quote([...textIn(frame.bytes, 0, 320)].slice(0, 80).join(''))
/** The same id with the other type: 1 for "1", and "1" for 1. */
const retyped = (id: string): string => stringAt(id) ?? quote(id)
/** The official clients take no integer that JavaScript would round. */
const isWhole = (text: string | undefined): boolean => Number.isSafeInteger(Number(text))

/** Lines that the server's own code does not write, so that its author would look for them in vain. */
const KNOWN_BANNERS: Array<[RegExp, string]> = [
  [/^> \S+@\S+ \S/, 'That is the banner of npm or pnpm, which --silent leaves out.'],
  [/^yarn run v/, 'That is the banner of yarn, which --silent leaves out.'],
  [/^\[dotenv@|^\W{0,4}injected env /, 'That comes from dotenv, which { quiet: true } silences.'],
  [
    /^(?:Building\.\.\.|Using launch settings from )/,
    'That comes from dotnet run. Start the built program in its place.',
  ],
]

function strayLine(received: ServerMessage): Hit {
  const { bytes, cut } = received.frame
  const line = textIn(bytes, 0, 320)
  if (cut !== undefined) return `The server wrote a line to stdout that its host could not read: ${line.slice(0, 120)}`
  if (line.trim() === '') return { message: 'The server wrote an empty line to stdout.', isVague: true }
  const [, source = ''] = KNOWN_BANNERS.find(([pattern]) => pattern.test(line)) ?? []
  return `The server wrote ${excerpt(received)} to stdout. ${source}`.trim()
}

export const FRAMING_CHECKS: Check[] = [
  {
    name: 'cut-short',
    severity: 'note',
    section: 'schema',
    consequence: 'The message itself was whole. What the log left out cannot be checked, replayed or mocked.',
    fix: 'Put a tap between the host and the server, which records every byte.',
    cut: ({ bytes }, { role, exchange }) => {
      // A host's summary, or its complaint about a stray line, is no part of a message.
      if (bytes[0] !== OPEN_OBJECT) return undefined
      const what = exchange && (role === 'answer' ? `the answer to ${exchange.method}` : `a ${exchange.method} request`)
      return `The log holds only a part of ${what ?? 'a message'}.`
    },
  },
  {
    name: 'stray-output',
    severity: 'error',
    section: 'stdio',
    consequence: 'Hosts read every line of stdout as a message, so some show an error and some disconnect.',
    fix: 'Write logs and banners to stderr, and look for a library that prints as it loads.',
    flaw: (received) =>
      received.frame.http === undefined && flawAmong(received, 'notJson', 'blank', 'notRpc') && strayLine(received),
  },
  {
    name: 'stray-event',
    needs: 'http',
    severity: 'warning',
    section: 'http',
    consequence: 'Hosts read each event of a stream as a message, and log an error or drop the stream.',
    fix: 'Keep a stream open with an SSE comment, which is a line that begins with a colon, or with a ping.',
    flaw: (received, { streams }) =>
      streams.has(received.frame.http) &&
      flawAmong(received, 'notJson', 'notRpc') &&
      !received.exchange &&
      `An event holds ${excerpt(received)}, which is no JSON-RPC message.`,
    event: (event, { posts, gets }) => {
      if (event.event !== 'sse' || !event.name || event.name === 'endpoint' || !event.data?.trim()) return undefined
      const isMessage = member(event.data, 'jsonrpc') !== undefined
      return {
        subject: event.name,
        row: (posts.get(event.http) ?? gets.get(event.http))?.row,
        // Most hosts pass over an event whose name they do not know, so that harms only a message.
        severity: isMessage ? 'warning' : 'note',
        message: isMessage
          ? `A message came in an event named "${event.name}". Hosts read only events named "message".`
          : `An event named "${event.name}" holds ${quote(event.data.slice(0, 80))}, which is no JSON-RPC message.`,
      }
    },
  },
  {
    name: 'unexpected-batch',
    severity: 'error',
    section: 'responses',
    consequence: 'Most hosts expect one message, so they drop the array and the call times out.',
    fix: 'Send each message by itself, with no array around it.',
    message: ({ frame, envelope, kind }, { hasSentBatch, revision }) =>
      frame.bytes[0] === OPEN_ARRAY &&
      kind !== 'other' &&
      envelope === frame.envelopes?.[0] &&
      !hasSentBatch && {
        // Only 2025-03-26 has batches, and its hosts have moved on.
        severity: revision === undefined || revision === '2025-03-26' ? 'warning' : 'error',
        message: `The server wrapped ${kind === 'answer' ? 'an answer' : `a ${kind}`} in an array, and the client had sent no batch.`,
      },
  },
  {
    name: 'invalid-utf8',
    severity: 'error',
    section: 'transports',
    consequence: 'Hosts garble the text, or drop the message.',
    fix: 'Write UTF-8 whatever the console’s encoding is. For Python, set PYTHONUTF8=1.',
    flaw: (received) => flawAmong(received, 'notUtf8') && 'A frame holds bytes that are not UTF-8.',
  },
  {
    name: 'malformed-message',
    severity: 'error',
    section: 'responses',
    consequence: 'Hosts on the official TypeScript clients drop the message, and the call times out.',
    fix: 'Send each message whole, with "jsonrpc":"2.0", and with either a result or an error that has a code and a message.',
    flaw: (received, { posts, statuses, streams, calls }) => {
      const { http = -1 } = received.frame
      const isAnswersBody =
        statuses.get(http) === 200 && posts.get(http)?.isRequest && !streams.has(http) && !calls.isLegacySse
      const flaw =
        flawAmong(received, 'brokenJson', 'noVersion', 'resultAndError') ??
        ((isAnswersBody || (received.exchange && http !== -1)) && flawAmong(received, 'notJson', 'notRpc'))
      return flaw && { subject: flaw, message: `${FLAWS[flaw].title}: ${excerpt(received)}` }
    },
    message: ({ kind, method, envelope }) => {
      if (kind === 'answer' || !envelope || envelope.bodyEnd === 0) return undefined
      const isNull = envelope.bytes[envelope.bodyStart] === NULL_START
      const key = isNull ? 'params' : envelope.links?._meta === 'null' && 'params._meta'
      return key && { subject: `${method} ${key}`, message: `In ${method}, ${key} is null. Leave it out instead.` }
    },
    answer: ({ error }) =>
      error !== undefined &&
      !(isWhole(member(error, 'code')) && stringAt(error, 'message') !== undefined) && {
        subject: 'error',
        message: `An error lacks a whole-number code or a message: ${error.slice(0, 120)}`,
      },
  },
  {
    name: 'unknown-id',
    severity: 'error',
    section: 'responses',
    consequence: 'The host cannot tell which request this answers, so that request waits until it times out.',
    fix: 'Send the request’s id back exactly as it came, and never answer a notification.',
    flaw: (received, { calls, hasRequests, isTamperedWith }) => {
      if (!flawAmong(received, 'unknownId') || !hasRequests || isTamperedWith) return undefined
      const id = received.envelope?.id ?? 'absent'
      return !calls.awaiting('client', retyped(id)) && `An answer has the id ${id.slice(0, 80)}, which no request had.`
    },
  },
  {
    name: 'wrong-id-type',
    severity: 'error',
    section: 'requests',
    consequence: 'Hosts match ids by value and type, so the message finds no partner.',
    fix: 'Use a string or an integer, and keep the type that the request gave.',
    message: ({ kind, envelope, exchange }, { calls }) => {
      const id = envelope?.id
      if (id === undefined) return undefined
      if (kind === 'request') return id[0] !== '"' && !isWhole(id) && `A request has the id ${id.slice(0, 80)}.`
      if (exchange || !calls.awaiting('client', retyped(id))) return undefined
      return `The request had the id ${retyped(id).slice(0, 80)}, and its answer has ${id.slice(0, 80)}.`
    },
  },
  {
    name: 'repeated-id',
    severity: 'error',
    section: 'requests',
    consequence: 'The host pairs it with the wrong message, or reports an answer that nobody waits for.',
    fix: 'Answer each request once, and give each request of your own a new id.',
    flaw: (received) =>
      flawAmong(received, 'answeredTwice') && `The request ${received.envelope?.id?.slice(0, 80)} was answered twice.`,
    message: ({ kind, envelope }, { serverIds }) =>
      kind === 'request' &&
      serverIds.has(idKey(envelope?.id ?? '')) && {
        subject: 'request',
        message: `The server used the id ${envelope?.id?.slice(0, 80)} for a second request.`,
      },
  },
  {
    name: 'unsafe-integer',
    severity: 'warning',
    section: 'schema',
    consequence: 'JavaScript hosts round it, so the model sees another number.',
    fix: 'Send ids and other large integers as strings.',
    message: ({ kind, envelope }) => {
      if (kind !== 'answer' || !envelope || envelope.end - envelope.start > LONGEST_STUDIED) return undefined
      const text = messageText(envelope)
      if (!/\d{16}/.test(text)) return undefined
      // A bound such as 2^63-1 in a schema is harmless when rounded.
      const tokens = /"(?:exclusiveM|m)(?:ax|in)imum"\s*:\s*[-\d]+|"[^"\\]*(?:\\.[^"\\]*)*"|(-?\d[\d.eE+-]*)/g
      const isRounded = (number = ''): boolean =>
        /^-?\d{16,400}$/.test(number) && BigInt(number).toString() !== String(Number(number))
      for (const [, number] of text.matchAll(tokens))
        if (isRounded(number)) return `A result holds ${number}, which JavaScript reads as ${Number(number)}.`
      return undefined
    },
  },
]
