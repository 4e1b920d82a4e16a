/** The two exports of the official Inspector. */
import { otherSide } from '@shared/intercept'
import { elements, isObjectText, member, stringAt } from '@shared/json/text'
import { given, headersIn, methodIn, numberIn, timeAt } from './fields'
import type { DocumentFormat } from './format'
import { addHttpExchanges } from './http-exchanges'

export const inspectorHistory: DocumentFormat = {
  title: 'an Inspector export',
  isReplaceable: true,
  recognises: (start) => start[0] === '[' && /"direction"\s*:/.test(start) && /"message"\s*:/.test(start),
  read(text, session, lineOf) {
    // An entry with no time keeps its place beside the one before it.
    let lastTime = 0
    const entries = elements(text).map((entry) => {
      lastTime = timeAt(entry, 'timestamp') ?? lastTime
      return { entry, line: lineOf(entry), time: lastTime }
    })
    if ((entries[0]?.time ?? 0) > lastTime) entries.reverse()
    for (const { entry, line, time } of entries) {
      const stated = stringAt(entry, 'origin') ?? (stringAt(entry, 'direction') === 'request' ? 'client' : 'server')
      const from = stated === 'client' ? 'client' : 'server'
      const answer = member(entry, 'response')
      session.schedule(time, line, () => session.requiredMessage(from, given(entry, 'message')))
      if (isObjectText(answer))
        session.schedule(time + (numberIn(entry, 'duration') ?? 0), line, () =>
          session.message(otherSide(from), answer),
        )
    }
    session.writeScheduled()
  },
}

export const inspectorNetwork: DocumentFormat = {
  title: 'an Inspector network export',
  recognises: (start) => ['url', 'requestHeaders'].every((key) => member(elements(start)[0], key) !== undefined),
  read(text, session, lineOf) {
    const exchanges = elements(text).map((entry) => {
      const bytesAt = (key: string): Buffer | undefined => {
        const body = stringAt(entry, key)
        return body === undefined ? undefined : Buffer.from(body)
      }
      const started = timeAt(entry, 'timestamp') ?? 0
      const ended = started + (numberIn(entry, 'duration') ?? 0)
      return {
        line: lineOf(entry),
        started,
        responded: ended,
        ended,
        method: methodIn(entry),
        url: stringAt(entry, 'url') ?? '',
        requestHeaders: headersIn(member(entry, 'requestHeaders')),
        requestBody: bytesAt('requestBody'),
        status: numberIn(entry, 'responseStatus') ?? 0,
        statusText: stringAt(entry, 'responseStatusText') ?? '',
        responseHeaders: headersIn(member(entry, 'responseHeaders')),
        responseBody: bytesAt('responseBody'),
        error: stringAt(entry, 'error'),
      }
    })
    addHttpExchanges(session, exchanges)
  },
}
