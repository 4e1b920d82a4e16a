/** A session's lines, each with the step that it belongs to, and the moving of a step's lines to another session. */
import { type Envelope, idKey, kindOf, messageText } from '@shared/envelope'
import { textIn } from '@shared/json/bytes'
import { type JsonText, member, quote, withMembers } from '@shared/json/text'
import { META, withMeta } from '@shared/meta'
import { type Call, isHandshake } from '../../protocol/call'
import { CallTracker } from '../../protocol/call-tracker'
import type { Folders } from '../../run/folders'
import { decodeLine, type FrameLine, type SessionLine } from '../../session/decode'
import { encodeFrame } from '../../session/encode'
import { SessionReader } from '../../session/reader'
import type { SessionSteps } from '../../session/step'
import { betweenBlocks } from '../../util/watch'
import { append } from '../../util/append'

export interface Line {
  line: SessionLine
  /** The line as it stands in its file. */
  bytes: Buffer
  /** The line comes from the run, and not from the session. */
  isNew?: boolean
}

/** The server's answer to a request of the client's. */
export interface Message {
  at: Line
  envelope: Envelope
}

export interface Lines {
  header: Buffer
  all: Line[]
  /** The lines of each step. A batch is under each step that it has a message of. */
  owned: Map<number, Line[]>
  answers: Map<number, Message[]>
  greeting?: Message
  /** The highest number of an HTTP exchange. */
  lastHttp: number
}

function httpOf(line: SessionLine): number | undefined {
  if (line.kind === 'frame') return line.http
  return line.kind === 'event' && 'http' in line.event ? line.event.http : undefined
}

/** The line of a run, with the folders that its session names. */
function inTestsFolders(at: Line, folders: Folders): Line {
  if (at.line.kind !== 'frame' || !at.line.envelopes) return at
  const text = textIn(at.line.bytes)
  const mapped = folders.toTest(text)
  return mapped === text ? at : frameLine(at.line, mapped)
}

/** Steps are known by the tracker's count of messages, which is the same on every reading of a file. */
export async function readLines({ path, steps }: SessionSteps, folders?: Folders): Promise<Lines> {
  const byOrder = new Map<number, number>()
  for (const { number, sent, asks, notifications = [] } of steps)
    for (const { order } of [sent, ...asks, ...notifications]) byOrder.set(order, number)
  const stepOf = (call: Call | undefined): number | undefined =>
    call && (byOrder.get(call.first.sent.order) ?? stepOf(call.retryOf))
  const calls = new CallTracker()
  using reader = new SessionReader(path)
  const posts = new Map<number, number>()
  const owners = new Map<Line, Set<number | undefined>>()
  const header = Buffer.from(reader.bytesAt(reader.headerPlace))
  const lines: Lines = { header, all: [], owned: new Map(), answers: new Map(), lastHttp: 0 }

  const takeMessage = (at: Line, frame: FrameLine, envelope: Envelope): number | undefined => {
    const { role, exchange } = calls.message(frame, envelope)
    const step = stepOf(exchange?.call) ?? byOrder.get(calls.now.order)
    const isClients = exchange?.call.from === 'client'
    if (isClients && role === 'answer' && isHandshake(exchange.method) && envelope.hasResult)
      lines.greeting = { at, envelope }
    if (step === undefined) return undefined
    if (isClients && role === 'answer') append(lines.answers, step, { at, envelope })
    if (frame.from === 'client' && frame.http !== undefined) posts.set(frame.http, step)
    return step
  }
  const take = (bytes: Buffer): void => {
    const read = { line: decodeLine(bytes), bytes }
    const at = folders ? inTestsFolders(read, folders) : read
    const { line } = at
    lines.all.push(at)
    lines.lastHttp = Math.max(lines.lastHttp, httpOf(line) ?? 0)
    if (line.kind === 'event') {
      const [exchange] = calls.event(line.event, line.t)
      const isAboutOne = line.event.event === 'abandoned'
      owners.set(at, new Set([isAboutOne ? stepOf(exchange?.call) : byOrder.get(calls.now.order)]))
    } else if (line.kind === 'frame' && !line.envelopes) calls.message(line, undefined)
    else if (line.kind === 'frame') owners.set(at, new Set(line.envelopes?.map((one) => takeMessage(at, line, one))))
  }
  while (reader.readOn((_line, place) => take(Buffer.from(reader.bytesAt(place))))) await betweenBlocks({}, 0)
  for (const at of lines.all) {
    const posted = at.line.kind === 'event' ? posts.get(httpOf(at.line) ?? -1) : undefined
    for (const step of new Set([posted, ...(owners.get(at) ?? [])]))
      if (step !== undefined) append(lines.owned, step, at)
  }
  return lines
}

export function frameLine(frame: FrameLine, text: JsonText): Line {
  const bytes = Buffer.concat(encodeFrame(frame.t, { ...frame, bytes: Buffer.from(text) })).subarray(0, -1)
  return { line: decodeLine(bytes), bytes }
}

/** Puts another message in the place of one. The line keeps its time, and the other messages of a batch. */
export function rewrite({ at, envelope }: Message, message: JsonText, isRedacted = false): void {
  if (at.line.kind !== 'frame') return
  const text = textIn(at.line.bytes).replace(messageText(envelope), () => message)
  Object.assign(at, frameLine({ ...at.line, redacted: at.line.redacted || isRedacted || undefined }, text))
}

function requestIdsIn(lines: Line[], from: string): JsonText[] {
  const envelopes = lines.flatMap(({ line }) => (line.kind === 'frame' && line.from === from && line.envelopes) || [])
  return envelopes.filter((envelope) => kindOf(envelope) === 'request').map(({ id = '' }) => idKey(id))
}

const timeOf = (line: SessionLine | undefined): number => (line && 't' in line ? line.t : 0)

/** Copies of a step's lines from one session, with the ids, exchanges and times of its lines in another. */
export function fitted(step: number, given: Line[], into: Lines): Line[] {
  const own = into.owned.get(step) ?? []
  const idsOf = (from: string): Map<JsonText, JsonText> => {
    const kept = requestIdsIn(own, from)
    return new Map(requestIdsIn(given, from).map((id, at) => [id, kept[at] ?? quote(`${from}-${step}-${at + 1}`)]))
  }
  const ids = { client: idsOf('client'), server: idsOf('server') }
  const exchangesIn = (lines: Line[]): number[] => [...new Set(lines.flatMap(({ line }) => httpOf(line) ?? []))]
  const free = exchangesIn(own.filter(({ line }) => line.kind === 'event'))
  const exchanges = new Map(exchangesIn(given).map((http, at) => [http, free[at] ?? ++into.lastHttp]))
  const first = timeOf(own[0]?.line)
  const last = timeOf(own.at(-1)?.line)

  const renumbered = (envelope: Envelope, from: string): JsonText => {
    const text = messageText(envelope)
    const idOf = (isClients: boolean, id: JsonText | undefined): JsonText | undefined =>
      id && (ids[isClients ? 'client' : 'server'].get(idKey(id)) ?? id)
    if (envelope.id)
      return withMembers(text, { id: idOf((from === 'client') === (kindOf(envelope) === 'request'), envelope.id) })
    let params = member(text, 'params')
    const request = member(params, 'requestId')
    const stream = member(params, '_meta', `${META}subscriptionId`)
    if (params && request) params = withMembers(params, { requestId: idOf(from === 'client', request) })
    if (stream) params = withMeta(params, { [`${META}subscriptionId`]: idOf(true, stream) })
    return withMembers(text, { params })
  }
  return given.flatMap(({ line, bytes }, at): Line[] => {
    const t = at === given.length - 1 ? last : Math.min(last, first + timeOf(line) - timeOf(given[0]?.line))
    const http = exchanges.get(httpOf(line) ?? -1)
    if (line.kind === 'frame') {
      // Of a batch, only this step's own messages come along.
      const isOwn = ({ id }: Envelope): boolean => !id || ids.client.has(idKey(id)) || ids.server.has(idKey(id))
      const envelopes = line.envelopes?.filter(isOwn) ?? []
      return envelopes.map((one) => frameLine({ ...line, t, http }, renumbered(one, line.from)))
    }
    const id =
      line.kind === 'event' && line.event.event === 'abandoned' ? ids.client.get(idKey(line.event.id)) : undefined
    let text = withMembers(textIn(bytes), { t: t.toFixed(2), http: http?.toString() })
    if (id) text = withMembers(text, { id: quote(id) })
    return [{ line: decodeLine(Buffer.from(text)), bytes: Buffer.from(text) }]
  })
}

/** All lines, with those of some steps replaced. A step begins and ends where it did. */
export function withSteps({ all, owned }: Lines, replaced: Map<number, Line[]>): Line[] {
  const instead = new Map<Line, Line[]>()
  for (const [step, lines] of replaced) {
    const own = owned.get(step) ?? []
    for (const line of own) instead.set(line, instead.get(line) ?? [])
    instead.get(own[0]!)?.push(...lines.slice(0, -1))
    instead.get(own.at(-1)!)?.push(...lines.slice(-1))
  }
  return all.flatMap((line) => instead.get(line) ?? line)
}
