/** One turn of a model, through the `ai` SDK. */
import { createAnthropic } from '@ai-sdk/anthropic'
import { createOpenAICompatible } from '@ai-sdk/openai-compatible'
import {
  APICallError,
  type CallSettings,
  InvalidResponseDataError,
  jsonSchema,
  type LanguageModel,
  type ModelMessage,
  RetryError,
  streamText,
  type TextStreamPart,
  type ToolSet,
} from 'ai'
import { messageOf, UserError } from '@shared/errors'
import { syntaxProblem } from '@shared/form/draft'
import { compactJson } from '@shared/json/format'
import type { JsonText } from '@shared/json/text'
import type { ModelSettings } from '@shared/settings'
import { forModel } from './tool-schema'

const ADDRESS_ADVICE = 'Check the address, which most often ends in /v1, and the model’s name.'
const MOST_RETRIES = 2
/** Anthropic's API wants a limit. The library lowers this one to that of a model that it knows. */
const ANTHROPIC_MAX_TOKENS = 32_000
/** What OpenAI's API takes in one request. */
export const MOST_OPENAI_TOOLS = 128

export interface Model {
  language: LanguageModel
  provider: ModelSettings['provider']
  url: string
  /** OpenAI's newer models refuse `max_tokens`, and many other servers know nothing else. */
  limitKey: 'max_tokens' | 'max_completion_tokens'
}

export function modelOf(
  { provider, url, name }: ModelSettings,
  apiKey: string | undefined,
  fetch?: typeof globalThis.fetch,
): Model {
  const settings = { baseURL: url.replace(/\/+$/, ''), fetch }
  const model: Model = {
    provider,
    url,
    limitKey: /(?:^|\.)openai\.(?:azure\.)?com$/.test(new URL(url).hostname) ? 'max_completion_tokens' : 'max_tokens',
    language:
      provider === 'anthropic'
        ? createAnthropic({ ...settings, apiKey: apiKey ?? '' })(name)
        : createOpenAICompatible({
            ...settings,
            // Only under this name does the library send back the thought signatures that Gemini gives with its calls.
            name: 'google',
            apiKey,
            includeUsage: true,
            transformRequestBody: ({ max_tokens: limit, ...body }) => ({ ...body, [model.limitKey]: limit }),
          })(name),
  }
  return model
}

export interface Turn extends Pick<CallSettings, 'temperature' | 'stopSequences' | 'maxOutputTokens' | 'abortSignal'> {
  system?: string
  messages: ModelMessage[]
  /** MCP definitions, by the name that the model is to use. */
  tools?: Map<string, JsonText>
  toolChoice?: 'auto' | 'required' | 'none'
  onText?(text: string): void
}

export interface ModelReply {
  text: string
  /** `input` is as the model wrote it, so that no number is rounded. It may not be JSON. */
  calls: Array<{ id: string; name: string; input: string }>
  /** These go into the conversation for the next turn. */
  messages: ModelMessage[]
  /** Why the reply ended, in the library's word and in the provider's own, and how many tokens it took. */
  end: Extract<TextStreamPart<ToolSet>, { type: 'finish' }>
}

const brokeOff = ({ url }: Model): string => `The model’s stream broke off before its end. It came from ${url}.`

function explain(error: unknown, model: Model): UserError {
  const last = RetryError.isInstance(error) ? error.lastError : error
  const { statusCode: status, url = model.url } = APICallError.isInstance(last) ? last : {}
  if (status === 200 || InvalidResponseDataError.isInstance(last)) return new UserError(brokeOff(model))
  const words = last instanceof Error || typeof last !== 'object' ? messageOf(last) : JSON.stringify(last)
  const tries = RetryError.isInstance(error) ? `, ${error.errors.length} times` : ''
  const advice = status === 404 || status === 405 ? ` ${ADDRESS_ADVICE}` : ''
  return new UserError(
    `The model ${status ? `answered with HTTP ${status}` : 'failed'}${tries}: ${words.slice(0, 500)}\nThe request went to ${url}.${advice}`,
  )
}

export async function takeTurn(model: Model, turn: Turn): Promise<ModelReply> {
  try {
    return await stream(model, turn)
  } catch (error) {
    const isRefused = (key: string): boolean => /HTTP 4/.test(messageOf(error)) && messageOf(error).includes(key)
    if (model.limitKey === 'max_tokens' && isRefused('max_completion_tokens')) {
      model.limitKey = 'max_completion_tokens'
      return takeTurn(model, turn)
    }
    // Models that reason take no temperature, and some cannot be made to call a tool.
    if (turn.temperature !== undefined && isRefused('temperature'))
      return takeTurn(model, { ...turn, temperature: undefined })
    if (turn.toolChoice === 'required' && isRefused('tool_choice'))
      return takeTurn(model, { ...turn, toolChoice: undefined })
    throw error
  }
}

async function stream(model: Model, turn: Turn): Promise<ModelReply> {
  const { tools = [], onText, ...prompt } = turn
  const toolSet: ToolSet = {}
  for (const [name, json] of tools) {
    const { schema, description } = forModel(json)
    toolSet[name] = { description, inputSchema: jsonSchema(schema) }
  }
  const result = streamText({
    ...prompt,
    model: model.language,
    tools: toolSet,
    maxOutputTokens: turn.maxOutputTokens ?? (model.provider === 'anthropic' ? ANTHROPIC_MAX_TOKENS : undefined),
    maxRetries: MOST_RETRIES,
    onError: () => {},
  })
  let text = ''
  const calls: ModelReply['calls'] = []
  let end: ModelReply['end'] | undefined
  let failure: unknown
  let contentType: string | undefined
  const inputByCallId = new Map<string, string>()
  try {
    for await (const part of result.fullStream) {
      if (part.type === 'error') failure ??= part.error
      if (part.type === 'text-delta') {
        text += part.text
        onText?.(text)
      }
      if (part.type === 'tool-input-delta') inputByCallId.set(part.id, (inputByCallId.get(part.id) ?? '') + part.delta)
      if (part.type === 'finish-step') contentType = part.response.headers?.['content-type']
      if (part.type === 'finish') end = part
      if (part.type !== 'tool-call') continue
      const raw = inputByCallId.get(part.toolCallId)?.trim() || JSON.stringify(part.input ?? {})
      calls.push({ id: part.toolCallId, name: part.toolName, input: syntaxProblem(raw) ? raw : compactJson(raw) })
    }
  } catch (error) {
    failure ??= error
  }
  if (turn.abortSignal?.aborted) throw new UserError('Stopped.')
  if (end?.rawFinishReason === undefined && contentType !== undefined && !contentType.includes('event-stream'))
    throw new UserError(`${model.url} answered with ${contentType}, and not with a model’s stream. ${ADDRESS_ADVICE}`)
  if (failure !== undefined) throw explain(failure, model)
  if (end?.rawFinishReason === undefined) throw new UserError(brokeOff(model))
  // The library adds its own answer to a call that it cannot parse. That is left out, since the run answers every call.
  return { text, calls, end, messages: (await result.response).messages.filter(({ role }) => role === 'assistant') }
}

/** Says why a reply cannot be used, or gives undefined if it can. */
export function flawOf({ text, calls, end: { finishReason, rawFinishReason } }: ModelReply): string | undefined {
  if (finishReason === 'length') return 'The model’s reply was cut off at the limit of tokens.'
  if (finishReason === 'content-filter') return `The provider stopped the model’s reply (${rawFinishReason}).`
  return text.trim() === '' && calls.length === 0 ? `The model’s reply was empty (${rawFinishReason}).` : undefined
}
