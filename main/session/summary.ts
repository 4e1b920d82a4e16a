import { isEmptyError } from '@shared/envelope'
import { countOf } from '@shared/format'
import { compactJson } from '@shared/json/format'
import { elements, type JsonText, member, members, stringAt } from '@shared/json/text'
import { LISTS } from '@shared/lists'
import { serverInfoIn } from '@shared/meta'
import { meansUnknownRequest } from '../protocol/results'

const PREVIEW_LENGTH = 300

const plain = (value: JsonText | undefined = ''): string =>
  stringAt(value.slice(0, PREVIEW_LENGTH * 6)) ?? compactJson(value.slice(0, PREVIEW_LENGTH))

function pairs(object: JsonText | undefined): string {
  const shown = members(object).filter(([key]) => key !== '_meta')
  return shown
    .slice(0, 20)
    .map(([key, value]) => `${key}=${plain(value)}`)
    .join(' ')
}

const sentence = (...parts: Array<string | undefined>): string => parts.filter(Boolean).join(' ')

/** What a request or notification says, in a few words. The message may be cut short. */
export function summarizeCall(method: string, message: JsonText): string {
  const params = member(message, 'params')
  const field = (key: string): string => plain(member(params, key))
  switch (method) {
    case 'tools/call':
    case 'prompts/get':
      return sentence(field('name'), pairs(member(params, 'arguments')))
    case 'initialize':
      return field('protocolVersion')
    case 'notifications/progress':
      return sentence(field('progress'), field('total') && `of ${field('total')}`, field('message'))
    case 'notifications/message':
      return sentence(`[${field('level')}]`, field('logger') && `${field('logger')}:`, field('data'))
    default:
      return field('uri') || field('message') || pairs(params)
  }
}

/** What an answer says, in a few words. `isWhole` is false when the message was cut short. */
export function summarizeAnswer(method: string, message: JsonText, isWhole: boolean): string {
  const error = member(message, 'error')
  if (error !== undefined && error !== 'null' && !(isEmptyError(error) && member(message, 'result'))) {
    if (method === 'server/discover' && meansUnknownRequest(error))
      return 'not offered: a server from before 2026-07-28'
    return sentence(plain(member(error, 'code')), plain(member(error, 'message'))) || plain(error)
  }
  const result = member(message, 'result')
  if (method === 'initialize' || method === 'server/discover') {
    const info = serverInfoIn(result)
    return sentence(stringAt(info, 'name'), stringAt(info, 'version'))
  }
  if (stringAt(result, 'resultType') === 'input_required') {
    const asked = members(member(result, 'inputRequests')).map(([, request]) => stringAt(request, 'method'))
    return sentence('needs another round', asked.length > 0 ? `for ${asked.join(', ')}` : '')
  }
  const list = Object.values(LISTS).find((known) => known.method === method)
  if (list) {
    const count = countOf(elements(member(result, list.key)).length, list.noun)
    return sentence(isWhole ? count : `over ${count}`, member(result, 'nextCursor')?.[0] === '"' ? 'and more' : '')
  }
  const [first] = elements(member(result, 'content') ?? member(result, 'contents'))
  return plain(member(first, 'text') ?? member(first, 'type') ?? member(result, 'structuredContent')) || pairs(result)
}
