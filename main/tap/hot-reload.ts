/** Restarts a server when its files change, while its host keeps one connection. */
import { bodyText, type Envelope, envelopesOf, idKey, kindOf, messageText } from '@shared/envelope'
import { messageOf, UserError } from '@shared/errors'
import type { Frame } from '@shared/frame'
import { textIn } from '@shared/json/bytes'
import { type JsonText, member, withMembers } from '@shared/json/text'
import { META } from '@shared/meta'
import type { Resolved } from '../config/variables'
import { isHandshake } from '../protocol/call'
import { announcingAll, listenedLists, listenFlags } from '../protocol/list-changes'
import { answerText, cancellationText } from '../protocol/messages'
import type { ClientLink, Service } from '../server/service'
import { secretsOf } from '../secrets/mask'
import { type Loss, timeout } from '../transport/transport'
import type { Pace } from '../util/pace'
import { HostSetup } from './host-setup'
import { ownId, ServerRun } from './server-run'
import { TapSession, type TapSetting } from './tap-session'

const ANNOUNCING = 'The tap announces the lists that a restart changes.'
const RENAMING = 'The host may still answer an ended server’s request with this id.'
const LAST_START_MS = 5000
const MOST_QUEUED = 100
const QUEUE_LOOK_MS = 50

interface ReloadOptions {
  /** The server as it is to be started now: its env file may be what has changed. */
  resolve(): Promise<Resolved>
  say(message: string): void
  /** Each host has a server of its own. One that is in this set is restarted when a watched file changes. */
  hosts: Set<{ restart(path: string): void }>
}

/** What the host gets in place of a server's message. */
type Replacement = { text: JsonText; reason: string }

/** Sets one member of a message's `result` or `params`. Gives nothing if it has that value already. */
function withChange(message: Envelope, key: string, value: JsonText, reason: string): Replacement | undefined {
  const body = bodyText(message) ?? '{}'
  if ((member(body, key) ?? '{}') === value) return undefined
  const changed = { [message.hasResult ? 'result' : 'params']: withMembers(body, { [key]: value }) }
  return { text: withMembers(messageText(message), changed), reason }
}

export class HotReload implements Service {
  private readonly tap: TapSession
  private readonly setup = new HostSetup()
  private run: ServerRun | undefined
  /** Counts the starts, so that one can tell when a later save has overtaken it. */
  private starts = 0
  private started: Promise<void>
  private stopped: Promise<unknown> = Promise.resolve()
  /** The host's frames, while a server is starting. */
  private queue: Array<string | Buffer> | undefined
  /** Why there is no server. One that had been serving is started again for the next request. */
  private down: { reason: string; mayStart: boolean } | undefined
  private hasServed = false
  /** The host's requests that the server has yet to answer. */
  private readonly open = new Map<JsonText, Envelope>()
  /** The server's requests that the host has yet to answer: by the id that the host knows, the server's own. */
  private readonly asked = new Map<JsonText, JsonText>()
  /** The ids of ended servers' requests. A new server counts from the start, and must not get their answers. */
  private readonly orphans = new Set<JsonText>()

  constructor(
    setting: TapSetting,
    private readonly link: ClientLink,
    private readonly options: ReloadOptions,
  ) {
    this.tap = new TapSession(setting)
    this.started = this.start()
    options.hosts.add(this)
  }

  /** While a server starts, only so many of the host's frames are taken in. */
  readonly pace: Pace = () =>
    (this.queue?.length ?? 0) > MOST_QUEUED ? timeout(QUEUE_LOOK_MS, undefined) : this.run?.transport.pace?.()

  receive(frame: Buffer): void {
    const isWanted = (message: Envelope): boolean => kindOf(message) === 'request' && message.method !== 'ping'
    if (this.down?.mayStart && envelopesOf(frame)?.some(isWanted)) this.started = this.start()
    if (this.queue) this.queue.push(frame)
    else this.deliver(frame)
  }

  restart(path: string): void {
    this.note(`${path} changed, so the server is restarted.`)
    // A host does not try its handshake a second time, so the new server gets it.
    const handshakes = [...this.open].filter(([, { method = '' }]) => isHandshake(method))
    for (const [id] of handshakes) this.open.delete(id)
    this.queue = [...handshakes.map(([, request]) => messageText(request)), ...(this.queue ?? [])]
    this.stop(`The server was restarted before it answered, because ${path} changed. The request was not repeated.`)
    this.started = this.start()
  }

  async close(): Promise<void> {
    this.options.hosts.delete(this)
    // What came before the end of the input still reaches the server, but one that never starts is not waited for.
    await Promise.race([this.started, timeout(LAST_START_MS, undefined)])
    this.starts++
    await Promise.all([this.stopped, this.run?.close()])
    this.tap.close()
  }

  private async start(): Promise<void> {
    const turn = ++this.starts
    const isCurrent = (): boolean => turn === this.starts
    this.queue ??= []
    this.down = undefined
    this.hasServed = false
    try {
      // The old process may hold a port or a lock that the new one needs.
      const [{ server, secrets }] = await Promise.all([this.options.resolve(), this.stopped])
      if (!isCurrent()) return
      if (server.transport !== 'stdio') throw new UserError(`${server.name} is no longer a command.`)
      this.tap.session.masker.learn([...secretsOf(server), ...secrets])
      const run: ServerRun = new ServerRun(server, this.tap, {
        onFrame: (frame) =>
          this.run === run ? this.take(frame) : this.withhold(frame, 'The server had been stopped.'),
        onLost: (loss) => this.lose(loss),
        pace: this.link.pace,
      })
      this.run = run
      await run.transport.start()
      const problem = await this.setup.repeatOn(run, (warning) => this.note(warning))
      if (!isCurrent()) return
      if (problem) return this.lose({ message: problem, label: 'failed' })
      for (const [id, { frame }] of this.setup.streams) {
        this.tap.session.event({ event: 'aside', id, reason: 'The host’s subscription, after a restart.' })
        run.repeat(frame)
      }
      this.flush()
      void this.setup.compareLists(run, isCurrent).then((changed) => {
        for (const notice of changed.flatMap((name) => this.setup.noticesOf(name))) this.tell(notice)
      })
    } catch (error) {
      if (isCurrent()) this.lose({ message: messageOf(error), label: 'failed' })
    }
  }

  /** Nothing that the present server has been asked, or has asked, will be answered. */
  private stop(reason: string): void {
    for (const id of this.open.keys()) this.fail(id, reason)
    for (const requestId of this.asked.keys()) {
      this.orphans.add(requestId)
      this.tell(cancellationText(requestId, 'The server has ended.'))
    }
    this.asked.clear()
    this.stopped = Promise.all([this.stopped, this.run?.close(true)])
    this.run = undefined
  }

  private lose({ message, stderr }: Loss): void {
    const mayStart = this.hasServed
    const next = mayStart ? 'It is started again for the next request.' : 'It is started again at the next save.'
    const lead = mayStart ? message : `The server does not start. ${message}`
    this.starts++
    this.note(`${lead} ${next}`)
    this.down = { reason: `${lead} ${next}${stderr ? ` The end of its stderr:\n${stderr}` : ''}`, mayStart }
    this.stop(this.down.reason)
    this.flush()
  }

  private flush(): void {
    const { queue = [] } = this
    this.queue = undefined
    for (const frame of queue) this.deliver(Buffer.from(frame))
  }

  private deliver(bytes: Buffer): void {
    const messages = envelopesOf(bytes) ?? []
    const frame: Frame = { t: performance.now(), from: 'client', bytes }
    const answer = messages.length === 1 && messages.find((message) => kindOf(message) === 'answer')
    const answered = answer ? idKey(answer.id ?? '') : ''
    if (this.orphans.delete(answered)) return this.withhold(frame, 'The server that asked this has ended.')
    const original = this.asked.get(answered) ?? answered
    for (const message of messages) this.noteFromHost(message)
    const { run, down } = this
    if (run) void run.transport.send(original === answered ? bytes : withMembers(textIn(bytes), { id: original }))
    else {
      this.tap.record(frame)
      for (const [id, { method }] of this.open)
        // A host drops a connection that does not answer its pings.
        if (method === 'ping' && this.open.delete(id)) this.tell(answerText(id, { result: '{}' }))
        else this.fail(id, down?.reason ?? 'The server has ended.')
    }
    if (messages.some(({ method }) => method === 'notifications/initialized')) this.learnLists()
  }

  private noteFromHost(message: Envelope): void {
    const { id, method, links } = message
    this.setup.noteFromHost(message)
    if (method === undefined) this.asked.delete(idKey(id ?? ''))
    else if (id !== undefined) this.open.set(idKey(id), message)
    else if (method === 'notifications/cancelled')
      for (const requests of [this.open, this.setup.streams]) requests.delete(idKey(links?.requestId ?? ''))
  }

  private take(frame: Frame): void {
    const messages = envelopesOf(frame.bytes) ?? []
    const [change] = messages.map((message) => this.noteFromServer(message))
    if (change === undefined || messages.length > 1) {
      this.sendToHost(frame)
    } else if (change === 'keep') this.tap.record(frame)
    else {
      this.withhold(frame, change.reason, true)
      this.tell(change.text)
    }
  }

  /** Says what the host is to get in place of a message, or to `keep` it from the host. */
  private noteFromServer(message: Envelope): Replacement | 'keep' | undefined {
    const { method = '', links } = message
    const id = idKey(message.id ?? '')
    if (kindOf(message) === 'answer') {
      const request = this.open.get(id)
      this.hasServed = true
      this.open.delete(id)
      // The tap's own notifications need the stream, whatever a later server makes of it.
      if (this.setup.streams.has(id)) return 'keep'
      if (!request?.method || message.error === 'present') return undefined
      this.setup.learn(request, message)
      if (!isHandshake(request.method)) return undefined
      const capabilities = announcingAll(member(bodyText(message), 'capabilities') ?? '{}')
      return withChange(message, 'capabilities', capabilities, ANNOUNCING)
    }
    if (kindOf(message) === 'request') {
      const known = this.orphans.has(id) ? ownId() : id
      this.asked.set(known, id)
      return known === id ? undefined : { text: withMembers(messageText(message), { id: known }), reason: RENAMING }
    }
    if (method === 'notifications/cancelled') {
      const cancelled = idKey(links?.requestId ?? '')
      const known = [...this.asked.keys()].find((key) => this.asked.get(key) === cancelled)
      this.asked.delete(known ?? '')
      if (known === undefined || known === cancelled) return undefined
      return withChange(message, 'requestId', known, RENAMING)
    }
    this.setup.forgetList(method)
    if (method !== 'notifications/subscriptions/acknowledged') return undefined
    const stream = idKey(member(links?._meta, `${META}subscriptionId`) ?? '')
    const request = this.open.get(stream)
    if (request?.method !== 'subscriptions/listen') return this.setup.streams.has(stream) ? 'keep' : undefined
    this.open.delete(stream)
    this.setup.learn(request, message)
    this.setup.streams.set(stream, { frame: messageText(request), params: bodyText(request) })
    queueMicrotask(() => this.learnLists())
    const granted = listenedLists(bodyText(message))
    const lacking = listenedLists(bodyText(request)).filter((list) => !granted.includes(list))
    if (lacking.length === 0) return undefined
    const notifications = withMembers(member(bodyText(message), 'notifications') ?? '{}', listenFlags(lacking))
    return withChange(message, 'notifications', notifications, ANNOUNCING)
  }

  /** Reads the lists that those after a restart will be compared with. */
  private learnLists(): void {
    const { run } = this
    if (run) void this.setup.compareLists(run, () => this.run === run)
  }

  private fail(id: JsonText, reason: string): void {
    this.setup.forgetList(this.open.get(id)?.method ?? '')
    this.open.delete(id)
    this.tell(this.tap.errorFor(id, reason))
  }

  /** Sends the host a message that the server did not write. */
  private tell(text: JsonText): void {
    this.sendToHost({ t: performance.now(), from: 'server', bytes: Buffer.from(text), edited: true })
  }

  private sendToHost(frame: Frame): void {
    this.tap.record(frame)
    this.tap.session.commit()
    this.link.send(frame.bytes)
  }

  private withhold({ from, bytes }: Frame, reason: string, isReplaced?: boolean): void {
    this.tap.session.event({ event: 'withheld', from, reason, isReplaced, text: textIn(bytes) })
  }

  private note(message: string): void {
    this.tap.session.event({ event: 'note', message })
    this.options.say(message)
  }
}
