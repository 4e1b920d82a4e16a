/** What a request means, apart from the connection that it was sent on. */
import { type JsonText, stringAt } from '@shared/json/text'
import { withoutBookkeeping } from '@shared/meta'

export function logicalParams(method: string, params: JsonText | undefined): JsonText | undefined {
  const bookkeeping = ['requestState', 'inputResponses', ...(method === 'tools/call' ? ['task'] : [])]
  const bare = params && withoutBookkeeping(params, bookkeeping)
  return bare === '{}' ? undefined : bare
}

const NAMED_BY = new Map([
  ['tools/call', 'name'],
  ['prompts/get', 'name'],
  ['resources/read', 'uri'],
  ['resources/subscribe', 'uri'],
  ['resources/unsubscribe', 'uri'],
])

/** The tool, prompt or resource that a request is about. */
export function nameOf(method: string, params: JsonText | undefined): string | undefined {
  const key = NAMED_BY.get(method)
  return key === undefined ? undefined : stringAt(params, key)
}
