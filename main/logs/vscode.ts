/** VS Code's output channel for one server, copied out or as the file `mcpServer.….log`. */
import { splitWords } from '@shared/command-line'
import { stringAt } from '@shared/json/text'
import { cutOf } from './cut-message'
import type { HostEvents } from './host-events'
import { type Entry, hostLog } from './host-log'
import { ConnectionStates, isStateWithError } from './vscode-states'

const LEVEL = /^\[(trace|debug|info|warning|error)\] /
/** Early builds wrote the second spelling. */
const MESSAGE = /^\[(?:(editor -> server|Client Says)|server -> editor|Server Says)\] /
/** VS Code translates only "Starting server", "Stopping server" and "Connection state" with its states. */
const TELLING =
  /^(?:Connection state: |Starting server from \w+ extension host|\[server stderr\]|Failed to parse message: "|Waiting for server to respond to `|Server exited before responding to `|Discovered \d+ tools$|\d{3} status (?:sending message|connecting) to )/
const FILE_NAME = /^mcpServer\.(?:mcp\.config\.\w+\.|[\w-]+\.\d+\.)?(.+)\.log$/
const ADDRESS = /(?:sending message|connecting) to (https?:\/\/\S+?)[,:]?(?: |$)/
/** It logs that it is waiting every five seconds, and a first start through `npx` often takes ten. */
const WAITS_UNTIL_STALLED = 3
/** Not every version logs an error when a server ends with code 0. */
const STOPPED_EARLY = 'The server stopped before it answered initialize.'

const after = (words: string, start: string): string | undefined =>
  words.startsWith(start) ? words.slice(start.length) : undefined

export const serverOfVsCodeLog = (fileName: string): string | undefined => FILE_NAME.exec(fileName)?.[1]

class Reader {
  private readonly states = new ConnectionStates()
  private waits = 0

  constructor(private readonly events: HostEvents) {}

  take({ level, words }: Entry): void {
    const { events } = this
    const { session } = events
    const message = MESSAGE.exec(words)
    const stderr = after(words, '[server stderr]')?.replace(/^ /, '')
    const unread = stringAt(after(words, 'Failed to parse message: '))
    const command = after(words, 'Server command line: ')
    const isConnected = /^Discovered \d+ tools/.test(words)
    if (isConnected || (message && !message[1])) this.waits = 0
    if (message) {
      const text = words.slice(message[0].length)
      events.message(message[1] ? 'client' : 'server', text, cutOf(text))
    } else if (stderr !== undefined) events.stderr(stderr)
    else if (unread !== undefined && session.server.url === undefined)
      session.frame('server', unread.replace(/\r?\n$/, ''))
    else if (command !== undefined) session.note(`Server command line: ${session.startedBy(splitWords(command))}`)
    else if (isConnected) events.connected(words)
    else this.takeWords(words, level === 'error' || unread !== undefined)
  }

  private takeWords(words: string, isError: boolean): void {
    const { events } = this
    const { session } = events
    const url = ADDRESS.exec(words.slice(0, 2000))?.[1]
    if (url) Object.assign(session.server, { transport: 'http', url })
    const change = this.states.take(words)
    if (change?.kind === 'start') {
      events.start()
      session.server.name ??= change.server
      this.waits = 0
    } else if (change?.kind === 'stop') events.stopped()
    else if (change?.kind === 'end') return this.takeEnd(change.error)

    if (isError) events.error(words)
    else session.note(words)
    if (words.startsWith('Server exited before responding')) events.ended(words)
    if (words.startsWith('Waiting for server to respond') && ++this.waits >= WAITS_UNTIL_STALLED) events.stalled(words)
  }

  private takeEnd(error: string | undefined): void {
    const code = /^Process exited with code (\d+)/.exec(error ?? '')?.[1]
    if (code !== undefined) this.events.exited(Number(code))
    else if (error !== undefined) this.events.error(error)
    this.events.ended(error ?? (this.waits > 0 ? STOPPED_EARLY : undefined))
  }
}

export const vsCode = hostLog({
  title: 'a VS Code log',
  host: 'VS Code',
  ifSilent:
    'VS Code logs messages only at the level Debug or Trace: set that with the gear in its Output panel, and restart the server.',
  isLikely: (start, fileName) =>
    FILE_NAME.test(fileName) || /^[\d :.-]{20,24}\[info\] Starting server (?!on |at |with )\S.*$/.test(start.trimEnd()),
  entryOf(text) {
    const [mark = '', level = ''] = LEVEL.exec(text) ?? []
    const words = text.slice(mark.length)
    const isTelling = MESSAGE.test(words) || TELLING.test(words) || (level === 'info' && isStateWithError(words))
    return level || isTelling || words.startsWith('Starting server ') ? { level, words, isTelling } : undefined
  },
  continues: ([first = ''], level) => first.startsWith('[server stderr]') || level === 'error' || /[{[]$/.test(first),
  reader(events, fileName) {
    events.session.server.name = serverOfVsCodeLog(fileName)
    const reader = new Reader(events)
    return (entry) => reader.take(entry)
  },
})
