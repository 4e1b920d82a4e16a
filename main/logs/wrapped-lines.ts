/** JSON Lines in which each record wraps a message, as mcp-cassette and many small recorders write them. */
import type { Side } from '@shared/intercept'
import { elements, isObjectText, type JsonText, member, members, stringAt } from '@shared/json/text'
import { isWholeRecord, numberIn, stringsIn, timeAt } from './fields'
import type { LineFormat } from './format'
import { SenderGuesser } from './plain-lines'
import type { LogSink } from './sink'

const SENDER_KEYS = ['dir', 'direction', 'from', 'sender']
const TIME_KEYS = ['timestamp', 'time', 'ts', 't']
/** "in" and "out" are missing because they depend on which side recorded. */
const SENDERS: Array<[RegExp, Side]> = [
  [/^(?:c2s|client)/i, 'client'],
  [/^(?:s2c|server)/i, 'server'],
]
/** A smaller number is an offset from the start, and no date. */
const EARLIEST_SECONDS = 1e9

const isMessage = (json: JsonText | undefined): boolean => member(elements(json, 1)[0] ?? json, 'jsonrpc') !== undefined

/** A message may be held as JSON, or as a string of it. */
function messagesIn(record: JsonText): JsonText[] {
  if (isMessage(record)) return []
  return members(record)
    .map(([, value]) => stringAt(value) ?? value)
    .filter(isMessage)
}

function senderOf(record: JsonText): Side | undefined {
  const stated = SENDER_KEYS.map((key) => stringAt(record, key)).find(Boolean) ?? ''
  return SENDERS.find(([pattern]) => pattern.test(stated))?.[1]
}

/** `Date.parse` would take a number that was saved as text for a year. */
const timeIn = (record: JsonText, key: string): number | undefined =>
  /^[\d.]+$/.test(stringAt(record, key) ?? '') ? numberIn(record, key) : timeAt(record, key)

function timeOf(record: JsonText, began: number): number | undefined {
  const time = TIME_KEYS.map((key) => timeIn(record, key)).find((found) => found !== undefined)
  if (time === undefined || time >= EARLIEST_SECONDS * 1000) return time
  return time >= EARLIEST_SECONDS ? time * 1000 : began + time
}

function takeHeader(session: LogSink, header: JsonText): void {
  const url = stringAt(header, 'url')
  Object.assign(session.server, { transport: stringAt(header, 'transport'), url })
  session.startedBy(stringsIn(member(header, 'command')))
}

export const wrappedLines: LineFormat = {
  title: 'JSON Lines that wrap messages',
  recognises(start) {
    const records = start.split(/[\r\n]/).filter(isObjectText)
    const isCassette = numberIn(records[0], 'cassetteVersion') !== undefined
    const isSession = /^\{"t":[^,]*,"from":"\w+","(?:msg|text)":/m.test(start)
    return isCassette || (!isSession && !records.some(isMessage) && records.some((each) => messagesIn(each).length > 0))
  },
  reader(session) {
    const guesser = new SenderGuesser()
    let began = session.fileTime
    function take(record: JsonText, stated: Side | undefined): boolean {
      const messages = messagesIn(record)
      session.at(timeOf(record, began))
      for (const json of messages) session.message(guesser.take(Buffer.from(json), stated), json)
      return messages.length > 0
    }
    return {
      line(text) {
        if (text.trim() === '') return
        if (!isObjectText(text)) return session.note(text)
        if (!isWholeRecord(text)) return session.unreadable('is not whole JSON')
        const type = stringAt(text, 'type')
        const sender = senderOf(text)
        if (type === 'header') {
          began = timeAt(text, 'startedAt') ?? began
          session.at(began)
          takeHeader(session, text)
        } else if (type === 'chunks') for (const chunk of elements(member(text, 'chunks'))) take(chunk, sender)
        else if (take(text, sender)) return
        else if (type === 'raw' && sender) session.frame(sender, stringAt(text, 'data') ?? '')
        else if (type === 'frame' && member(text, 'frame')) session.message(sender ?? 'server', member(text, 'frame'))
        else if (type === 'frame') session.unreadable('holds no message')
        else session.note(text)
      },
    }
  },
}
