/** The params of a server's notifications, and of its requests, which 2026-07-28 carries inside a result. */
import { stringAt } from '@shared/json/text'
import {
  anyObject,
  block,
  fraction,
  id,
  isUrl,
  META,
  messageMeta,
  PLAIN_BLOCKS,
  role,
  schemaRoots,
  task,
  TOOL,
  TOOL_RESULT,
} from './content'
import {
  among,
  anObject,
  anything,
  boolean,
  both,
  byEra,
  either,
  except,
  type Fields,
  ifPresent,
  integer,
  list,
  number,
  object,
  optional,
  present,
  record,
  type Shape,
  string,
  stringThat,
  tagged,
} from './shape'

const LABELLED = optional(string, 'title', 'description')
const titledOptions = list(object({ const: string, title: string }))
const numberField = object({ ...LABELLED, ...optional(number, 'minimum', 'maximum', 'default') })
const textField = (fields: Fields): Shape => object({ ...LABELLED, 'default?': string, ...fields })
const formField = tagged('type', {
  string: either(
    textField({ ...optional(number, 'minLength', 'maxLength'), 'format?': among('email', 'uri', 'date', 'date-time') }),
    textField({ enum: list(string) }),
    textField({ oneOf: titledOptions }),
  ),
  number: numberField,
  integer: numberField,
  boolean: object({ ...LABELLED, 'default?': boolean }),
  array: object({
    ...LABELLED,
    ...optional(number, 'minItems', 'maxItems'),
    items: either(object({ type: among('string'), enum: list(string) }), object({ anyOf: titledOptions })),
    'default?': list(string),
  }),
})

const asTask = object({ 'ttl?': number })
const formElicitation = object({
  'mode?': among('form', 'url'),
  message: string,
  requestedSchema: object({ type: among('object'), properties: record(formField), 'required?': list(string) }),
  '_meta?': messageMeta,
  'task?': asTask,
})
const urlElicitation = object({
  message: string,
  url: stringThat('a whole URL', isUrl),
  elicitationId: byEra(string, anything),
  'task?': byEra(asTask, anything),
})
const elicitation: Shape = (value, reading) =>
  (stringAt(value, 'mode') === 'url' ? urlElicitation : formElicitation)(value, reading)

const samplingBlock = tagged('type', {
  ...PLAIN_BLOCKS,
  tool_use: object({ id: string, name: string, input: anObject, ...META }),
  tool_result: object({
    toolUseId: string,
    content: except('sdk', list(block), ifPresent(list(block))),
    ...TOOL_RESULT,
    ...META,
  }),
})
const samplingBlocks = list(samplingBlock)
const samplingContent: Shape = (value, reading) => (value[0] === '[' ? samplingBlocks : samplingBlock)(value, reading)

const { inputSchema, outputSchema } = schemaRoots(anyObject)
const sampling = object({
  messages: list(object({ role, content: samplingContent, ...META })),
  maxTokens: integer,
  'modelPreferences?': object({
    'hints?': list(object({ 'name?': string })),
    ...optional(fraction, 'costPriority', 'speedPriority', 'intelligencePriority'),
  }),
  'systemPrompt?': string,
  'includeContext?': among('none', 'thisServer', 'allServers'),
  'temperature?': number,
  'stopSequences?': list(string),
  'metadata?': anyObject,
  'tools?': list(object({ ...TOOL, inputSchema, 'outputSchema?': outputSchema })),
  'toolChoice?': object({ 'mode?': among('auto', 'required', 'none') }),
  'task?': byEra(asTask, anything),
})

const QUESTIONS: Fields = {
  'elicitation/create': elicitation,
  'sampling/createMessage': sampling,
  'roots/list': anything,
}

/** The questions in an `input_required` result. */
export const inputRequests = record(
  tagged(
    'method',
    Object.fromEntries(Object.entries(QUESTIONS).map(([method, params]) => [method, object({ params })])),
  ),
)

const PARAMS = new Map<string, Shape>([
  ...Object.entries(QUESTIONS),
  ['notifications/progress', object({ progressToken: id, progress: number, 'total?': number, 'message?': string })],
  [
    'notifications/message',
    object({
      level: among('debug', 'info', 'notice', 'warning', 'error', 'critical', 'alert', 'emergency'),
      'logger?': string,
      data: present,
    }),
  ],
  ['notifications/resources/updated', object({ uri: string })],
  ['notifications/cancelled', object({ requestId: byEra(ifPresent(id), id), 'reason?': string })],
  ['notifications/elicitation/complete', byEra(object({ elicitationId: string }), anything)],
  ['notifications/tasks/status', byEra(except('client', task), anything)],
])

const anyParams = ifPresent(object({ '_meta?': messageMeta }))

export const paramsShape = (method: string): Shape => both(anyParams, PARAMS.get(method) ?? anything)

/** The requests that a client may have a handler for. */
export const isClientMethod = (method: string): boolean =>
  Object.hasOwn(QUESTIONS, method) || /^(?:ping|tasks\/(?:get|result|list|cancel))$/.test(method)
