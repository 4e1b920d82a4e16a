/** One JSON-RPC message on each line, as `tee` would catch them. */
import { envelopesOf, kindOf } from '@shared/envelope'
import type { Side } from '@shared/intercept'
import { elements, member } from '@shared/json/text'
import { CallTracker } from '../protocol/call-tracker'
import type { LineFormat } from './format'

const SERVER_METHODS = /^(?:sampling|elicitation|roots)\/|^notifications\/(?!initialized|cancelled|roots\/)/
/** A comment or a code fence is the file's own line. */
const OWN_LINE = /^(?:# |\/\/|```|~~~)/

/** For lines that do not say who spoke. A method tells, and an answer comes from the side that was asked. */
export class SenderGuesser {
  private readonly calls = new CallTracker()

  take(bytes: Uint8Array, stated?: Side): Side {
    let from: Side = 'server'
    for (const message of envelopesOf(bytes) ?? []) {
      const { id, method } = message
      if (kindOf(message) === 'answer')
        from = this.askedAt('server', id) > this.askedAt('client', id) ? 'client' : 'server'
      else if (method !== undefined) from = SERVER_METHODS.test(method) ? 'server' : 'client'
      this.calls.message({ t: 0, from: stated ?? from }, message)
    }
    return stated ?? from
  }

  private askedAt(side: Side, id = 'null'): number {
    return this.calls.awaiting(side, id)?.sent.order ?? 0
  }
}

const isMessage = (line: string): boolean => member(elements(line, 1)[0] ?? line, 'jsonrpc') !== undefined

export const plainLines: LineFormat = {
  title: 'JSON-RPC lines',
  isReplaceable: true,
  /** Any other line counts as the server's stdout, so some other program's log that quotes a message is not taken. */
  recognises(start) {
    const lines = start.split(/[\r\n]/).filter((line) => line.trim() !== '' && !OWN_LINE.test(line))
    const messages = lines.filter(isMessage).length
    return messages > 0 && (isMessage(lines[0] ?? '') || messages * 2 >= lines.length) && !/^\{"t":/m.test(start)
  },
  reader(session) {
    const guesser = new SenderGuesser()
    return {
      line(text) {
        const bytes = Buffer.from(text.trim())
        if (OWN_LINE.test(text)) session.note(text)
        else if (bytes.length > 0) session.frame(guesser.take(bytes), bytes)
      },
    }
  },
}
