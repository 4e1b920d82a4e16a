/** The members that each revision requires of a result, and the types of those that it allows. */
import { type JsonText, member, members, stringAt } from '@shared/json/text'
import { isModern } from '@shared/revisions'
import type { Exchange } from '../../protocol/call'
import {
  ANNOTATED,
  anyObject,
  block,
  contents,
  DESCRIBED,
  META,
  messageMeta,
  promptArgument,
  resource,
  role,
  task,
  TOOL,
  TOOL_RESULT,
} from './content'
import { inputRequests } from './messages'
import {
  among,
  anObject,
  anything,
  boolean,
  both,
  byEra,
  bySpecification,
  except,
  type Fields,
  fitting,
  ifPresent,
  integer,
  list,
  number,
  object,
  optional,
  record,
  type Shape,
  string,
  tagged,
} from './shape'

const COMMON: Fields = { '_meta?': byEra(messageMeta, anObject), resultType: byEra(anything, among('complete')) }
const result = (fields: Fields): Shape => object({ ...COMMON, ...fields })

const lifetime = fitting('a whole number from 0', (value) => Number.isSafeInteger(Number(value)) && Number(value) >= 0)
const scope = among('public', 'private')
const cached = (fields: Fields): Shape =>
  result({ ...fields, ttlMs: byEra(anything, lifetime), cacheScope: byEra(anything, scope) })
const page = (key: string, item: Shape): Shape => cached({ [key]: list(item), 'nextCursor?': string })

const taskCapability = object({
  ...optional(anyObject, 'list', 'cancel'),
  'requests?': object({ 'tools?': object({ 'call?': anyObject }) }),
})
const capabilities = object({
  ...optional(object({ 'listChanged?': boolean }), 'tools', 'prompts'),
  'resources?': object(optional(boolean, 'listChanged', 'subscribe')),
  ...optional(anyObject, 'logging', 'completions'),
  ...optional(record(anyObject), 'experimental', 'extensions'),
  'tasks?': byEra(taskCapability, anything),
})
const GREETING: Fields = { capabilities, 'instructions?': string }
const serverInfo = object({ ...DESCRIBED, version: string, 'websiteUrl?': string })
const discovery = object({
  ...META,
  supportedVersions: list(string),
  ...GREETING,
  resultType: bySpecification(string),
  ttlMs: bySpecification(lifetime),
  cacheScope: bySpecification(scope),
})

const blocks = list(block)
/** On a legacy revision the clients take a result with no content, but the 2.x client not one that looks unfinished. */
const contentOfUnfinished: Shape = (value, reading) => {
  const looksUnfinished = members(value).some(([key]) => ['task', 'inputRequests', 'requestState'].includes(key))
  const isRefused = reading.client === 'client' && looksUnfinished && member(value, 'content') === undefined
  return isRefused ? '.content is missing' : undefined
}
const toolResult = result({ content: byEra(bySpecification(blocks, ifPresent(blocks)), blocks), ...TOOL_RESULT })

const unwanted: Shape = () => ' has no place in an empty result'
const emptyResult = byEra(
  object({ '_meta?': messageMeta, 'resultType?': except('client', unwanted) }, unwanted),
  result({}),
)

const taskByStatus = tagged('status', {
  working: anything,
  cancelled: anything,
  input_required: object({ inputRequests }),
  completed: object({ result: object({ 'content?': blocks, 'isError?': boolean, ...META }) }),
  failed: object({ error: object({ code: number, message: string }) }),
})
const anyResult = result({})
const taskResult = both(anyResult, task)

const RESULTS = new Map<string, Shape>([
  ['initialize', object({ '_meta?': messageMeta, protocolVersion: string, ...GREETING, serverInfo })],
  ['server/discover', discovery],
  ['tools/list', page('tools', object({ ...TOOL, 'outputSchema?': anObject }))],
  ['tools/call', bySpecification(toolResult, both(toolResult, contentOfUnfinished))],
  ['resources/list', page('resources', resource)],
  [
    'resources/templates/list',
    page('resourceTemplates', object({ uriTemplate: string, ...DESCRIBED, ...ANNOTATED, 'mimeType?': string })),
  ],
  ['resources/read', cached({ contents: list(contents) })],
  ['prompts/list', page('prompts', object({ ...DESCRIBED, ...META, 'arguments?': list(promptArgument) }))],
  ['prompts/get', result({ 'description?': string, messages: list(object({ role, content: block })) })],
  [
    'completion/complete',
    result({ completion: object({ values: list(string, 100), 'total?': integer, 'hasMore?': boolean }) }),
  ],
  ['ping', emptyResult],
  ['logging/setLevel', emptyResult],
  ['resources/subscribe', emptyResult],
  ['resources/unsubscribe', emptyResult],
  ['tasks/get', both(taskResult, byEra(anything, taskByStatus))],
  ['tasks/cancel', byEra(taskResult, anyResult)],
  ['tasks/list', result({ tasks: list(task), 'nextCursor?': string })],
])

const asksNothing: Shape = (value) =>
  members(member(value, 'inputRequests')).length === 0 && stringAt(value, 'requestState') === undefined
    ? ' is input_required, and has neither inputRequests nor a requestState'
    : undefined
const askedInputs: Shape = (value, reading) =>
  (value[0] === '{' || reading.client === undefined ? inputRequests : anything)(value, reading)
const round = both(
  object({ ...META, 'inputRequests?': askedInputs, 'requestState?': bySpecification(string) }),
  asksNothing,
)
const modernTask = both(object(META), task)
const legacyTask = result({ task })

/** What an answer must look like. That depends on whether it ends its call. */
export function resultShape({ method, call, sequel, links }: Exchange, answer: JsonText, revision: string): Shape {
  if (isModern(revision)) {
    if (sequel) return sequel === 'task' ? modernTask : round
  } else if (sequel === 'task' || (links?.task && member(answer, 'task') !== undefined)) return legacyTask
  return RESULTS.get(method === 'tasks/result' && call.method === 'tools/call' ? call.method : method) ?? anyResult
}
