/** HAR 1.2, from a browser, a proxy or Wirescope. */
import { elements, isObjectText, type JsonText, member, numberAt, stringAt } from '@shared/json/text'
import { headersIn, timeAt } from './fields'
import type { DocumentFormat } from './format'
import type { HttpExchange } from './http-exchange'
import { addHttpExchanges } from './http-exchanges'

function bodyOf(content: JsonText | undefined): Buffer | undefined {
  const text = stringAt(content, 'text')
  return text === undefined
    ? undefined
    : Buffer.from(text, stringAt(content, 'encoding') === 'base64' ? 'base64' : 'utf8')
}

/** Chrome keeps the events of a stream apart, and then leaves its body out. */
function eventsOf(entry: JsonText): Buffer | undefined {
  const events = elements(member(entry, '_eventSourceMessages')).map((event) => {
    const data = (stringAt(event, 'data') ?? '').replaceAll('\n', '\ndata: ')
    return `event: ${stringAt(event, 'eventName') || 'message'}\ndata: ${data}\n\n`
  })
  return events.length > 0 ? Buffer.from(events.join('')) : undefined
}

function exchangeOf(entry: JsonText, line: number): HttpExchange {
  const [request, response] = [member(entry, 'request'), member(entry, 'response')]
  const started = timeAt(entry, 'startedDateTime') ?? 0
  const ended = started + Math.max(0, numberAt(entry, 'time') ?? 0)
  const body = bodyOf(member(response, 'content'))
  return {
    line,
    started,
    responded: Math.max(started, ended - Math.max(0, numberAt(entry, 'timings', 'receive') ?? 0)),
    ended,
    method: stringAt(request, 'method') ?? 'GET',
    url: stringAt(request, 'url') ?? '',
    requestHeaders: headersIn(member(request, 'headers')),
    requestBody: bodyOf(member(request, 'postData')),
    status: numberAt(response, 'status') ?? 0,
    statusText: stringAt(response, 'statusText') ?? '',
    responseHeaders: headersIn(member(response, 'headers')),
    responseBody: body?.length ? body : eventsOf(entry),
    mimeType: stringAt(response, 'content', 'mimeType'),
    error: stringAt(response, '_error') || undefined,
  }
}

export const har: DocumentFormat = {
  title: 'a HAR file',
  recognises(start) {
    const log = member(start, 'log')
    return isObjectText(log) && ['creator', 'entries', 'pages'].some((key) => member(log, key) !== undefined)
  },
  read: ({ text, lineOf }, session) =>
    addHttpExchanges(
      session,
      elements(member(text, 'log', 'entries')).map((entry) => exchangeOf(entry, lineOf(entry))),
    ),
}
