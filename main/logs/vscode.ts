/** VS Code's output channel for one server, copied out or as the file `mcpServer.….log`. */
import { stringAt } from '@shared/json/text'
import { addLogged } from './cut-message'
import { asLogged } from './fields'
import type { LineFormat } from './format'

const PREFIX = /^\s*(?:(\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d(?:\.\d+)?) )?(?:\[(?:trace|debug|info|warning|error)\] )?/
/** Early builds wrote the second spelling. */
const MESSAGE = /^\[(?:(editor -> server|Client Says)|server -> editor|Server Says)\] /
const OWN_WORDS = /^(?:Starting server \S|Connection state: )/
const FILE_NAME = /^mcpServer\.(?:mcp\.config\.\w+\.|[\w-]+\.\d+\.)?(.+)\.log$/

const after = (words: string, start: string): string | undefined =>
  words.startsWith(start) ? words.slice(start.length) : undefined

export const serverOfVsCodeLog = (fileName: string): string | undefined => FILE_NAME.exec(fileName)?.[1]

function isOwnLine(line: string): boolean {
  const [prefix = '', date] = PREFIX.exec(line) ?? []
  const words = line.slice(prefix.length)
  return MESSAGE.test(words) || (date !== undefined && OWN_WORDS.test(words))
}

export const vsCode: LineFormat = {
  title: 'a VS Code log',
  ifSilent:
    'This log holds no messages. VS Code logs them only at the level Debug or Trace: set that with the gear in its Output panel, and restart the server.',
  recognises: (start, fileName) => FILE_NAME.test(fileName) || start.split('\n').map(asLogged).some(isOwnLine),
  reader(session, fileName) {
    session.host = 'VS Code'
    session.server.name = serverOfVsCodeLog(fileName)
    let isInStderr = false
    return {
      line(text) {
        if (text.trim() === '') return
        const [prefix = '', date, time] = PREFIX.exec(asLogged(text)) ?? []
        const words = asLogged(text).slice(prefix.length)
        const message = MESSAGE.exec(words)
        if (!message && prefix.trim() === '' && isInStderr) return session.frame('stderr', text)
        const starting = /^Starting server (?!from )(.+)/.exec(words)?.[1]
        if (starting && session.isConnected) session.close()
        if (starting) session.server.name ??= starting.trim()
        // The log does not say in which zone it was written.
        if (date) session.at(Date.parse(`${date}T${time}`))

        const stderr = after(words, '[server stderr]')?.replace(/^ /, '')
        const unread = stringAt(after(words, 'Failed to parse message: ')?.trimEnd())
        const state = after(words.trimEnd(), 'Connection state: ') ?? ''
        const code = /^Error Process exited with code (\d+)/.exec(state)?.[1]
        isInStderr = stderr !== undefined
        session.isConnected ||= message !== null
        if (message) addLogged(session, message[1] ? 'client' : 'server', words.slice(message[0].length).trimEnd())
        else if (stderr !== undefined) session.frame('stderr', stderr)
        else if (unread !== undefined) session.frame('server', unread.replace(/\r?\n$/, ''))
        else if (code !== undefined) session.event({ event: 'exit', code: Number(code) })
        else if (/^(?:Stopped|Error)/.test(state)) session.close(after(state, 'Error '))
        else session.note(words)
      },
    }
  },
}
