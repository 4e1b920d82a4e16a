/** The HTTP cassettes of VCR.py, Ruby's VCR and go-vcr, in YAML or JSON. */
import { gunzipSync } from 'node:zlib'
import { compactJson } from '@shared/json/format'
import { elements, type JsonText, member, stringAt } from '@shared/json/text'
import { MAX_CONFIG_BYTES } from '@shared/limits'
import { given, headersIn, methodIn, numberIn, timeAt } from './fields'
import type { DocumentFormat } from './format'
import type { HttpExchange } from './http-exchange'
import { addHttpExchanges } from './http-exchanges'

/** A string, or one inside `string`. YAML's binary comes as `base64_string`, which is also Ruby's name for it. */
function bodyOf(body: JsonText | undefined): Buffer | undefined {
  const inner = given(body, 'string') ?? body
  const text = stringAt(inner)
  const base64 = stringAt(inner, 'base64_string')
  if (base64 === undefined) return text === undefined ? undefined : Buffer.from(text)
  const bytes = Buffer.from(base64, 'base64')
  try {
    // A cassette keeps a body as it was on the wire.
    return bytes[0] === 0x1f ? gunzipSync(bytes, { maxOutputLength: MAX_CONFIG_BYTES }) : bytes
  } catch {
    return bytes
  }
}

/** Some projects' serialisers keep a JSON body as data, which is easier to read in a diff. */
function bodyIn(message: JsonText | undefined): Buffer | undefined {
  const parsed = given(message, 'parsed_body') ?? given(message, 'body', 'parsed_body')
  if (parsed === undefined) return bodyOf(given(message, 'body') ?? given(message, 'content'))
  return Buffer.from(stringAt(parsed) ?? compactJson(parsed))
}

export const httpCassette: DocumentFormat = {
  title: 'a VCR cassette',
  recognises: (start) =>
    /^(?:http_)?interactions:\s+- +(?:id:.*\s+)?request:/m.test(start) ||
    ['interactions', 'http_interactions'].some(
      (key) => member(elements(member(start, key))[0], 'request', 'headers') !== undefined,
    ),
  read(text, session, lineOf) {
    // Most cassettes keep the order of their exchanges, and no times.
    let time = 0
    const entries = elements(member(text, 'interactions') ?? member(text, 'http_interactions'))
    const exchanges = entries.map((entry): HttpExchange => {
      const request = member(entry, 'request')
      const response = member(entry, 'response')
      const status =
        numberIn(response, 'status', 'code') ?? numberIn(response, 'status_code') ?? numberIn(response, 'code')
      time = Math.max(time, timeAt(entry, 'recorded_at') ?? session.fileTime)
      return {
        line: lineOf(entry),
        started: time,
        responded: time,
        ended: time,
        method: methodIn(request),
        url: stringAt(request, 'uri') ?? stringAt(request, 'url') ?? '',
        requestHeaders: headersIn(member(request, 'headers')),
        requestBody: bodyIn(request),
        status: status ?? 0,
        statusText: stringAt(response, 'status', 'message') ?? '',
        responseHeaders: headersIn(member(response, 'headers')),
        responseBody: bodyIn(response),
      }
    })
    addHttpExchanges(session, exchanges)
  },
}
