/** HAR 1.2, from a browser, a proxy or Wirescope. */
import { elements, isObjectText, type JsonText, member, members, stringAt } from '@shared/json/text'
import { headersIn, methodIn, numberIn, timeAt } from './fields'
import type { DocumentFormat } from './format'
import type { HttpExchange } from './http-exchange'
import { addHttpExchanges } from './http-exchanges'

type Fields = Map<string, JsonText>

/** Bodies make up most of a HAR, so each object is gone through once. */
const fieldsOf = (object: JsonText | undefined): Fields => new Map(members(object))

function bodyOf(content: Fields): Buffer | undefined {
  const text = stringAt(content.get('text'))
  return text === undefined ? undefined : Buffer.from(text, content.get('encoding') === '"base64"' ? 'base64' : 'utf8')
}

/** Chrome keeps the events of a stream apart, and then leaves its body out. */
function eventsOf(entry: Fields): Buffer | undefined {
  const events = elements(entry.get('_eventSourceMessages')).map((event) => {
    const data = (stringAt(event, 'data') ?? '').replaceAll('\n', '\ndata: ')
    return `event: ${stringAt(event, 'eventName') || 'message'}\ndata: ${data}\n\n`
  })
  return events.length > 0 ? Buffer.from(events.join('')) : undefined
}

function exchangeOf(entry: Fields, line: number): HttpExchange {
  const request = fieldsOf(entry.get('request'))
  const response = fieldsOf(entry.get('response'))
  const content = fieldsOf(response.get('content'))
  const started = timeAt(entry.get('startedDateTime')) ?? 0
  const ended = started + Math.max(0, numberIn(entry.get('time')) ?? 0)
  const body = bodyOf(content)
  return {
    line,
    started,
    responded: Math.max(started, ended - Math.max(0, numberIn(entry.get('timings'), 'receive') ?? 0)),
    ended,
    method: methodIn(entry.get('request')),
    url: stringAt(request.get('url')) ?? '',
    requestHeaders: headersIn(request.get('headers')),
    requestBody: bodyOf(fieldsOf(request.get('postData'))),
    status: numberIn(response.get('status')) ?? 0,
    statusText: stringAt(response.get('statusText')) ?? '',
    responseHeaders: headersIn(response.get('headers')),
    responseBody: body?.length ? body : eventsOf(entry),
    mimeType: stringAt(content.get('mimeType')),
    error: stringAt(response.get('_error')) || undefined,
  }
}

export const har: DocumentFormat = {
  title: 'a HAR file',
  recognises(start) {
    const log = member(start, 'log')
    return isObjectText(log) && ['creator', 'entries', 'pages'].some((key) => member(log, key) !== undefined)
  },
  read(text, session, lineOf) {
    const exchanges = elements(member(text, 'log', 'entries')).map((entry) =>
      exchangeOf(fieldsOf(entry), lineOf(entry)),
    )
    addHttpExchanges(session, exchanges)
  },
}
