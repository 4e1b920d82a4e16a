/** One turn of a model, through the `ai` SDK. */
import { createAnthropic } from '@ai-sdk/anthropic'
import { createOpenAICompatible } from '@ai-sdk/openai-compatible'
import {
  APICallError,
  InvalidResponseDataError,
  jsonSchema,
  type LanguageModel,
  type ModelMessage,
  RetryError,
  streamText,
  type ToolSet,
} from 'ai'
import { messageOf, UserError } from '@shared/errors'
import { syntaxProblem } from '@shared/form/draft'
import { compactJson } from '@shared/json/format'
import { type JsonText, member, stringAt } from '@shared/json/text'
import type { ModelSettings } from '@shared/settings'

const BROKE_OFF = 'The model’s stream broke off before its end.'
const MOST_RETRIES = 2
const USUAL_MAX_TOKENS = 4096

export function modelOf(
  { provider, url, name }: ModelSettings,
  apiKey: string | undefined,
  fetch?: typeof globalThis.fetch,
): LanguageModel {
  const settings = { baseURL: url.replace(/\/+$/, ''), fetch }
  return provider === 'anthropic'
    ? createAnthropic({ ...settings, apiKey: apiKey ?? '' })(name)
    : createOpenAICompatible({ ...settings, name: 'model', apiKey, includeUsage: true })(name)
}

export interface Turn {
  system?: string
  messages: ModelMessage[]
  /** MCP definitions, by the name that the model is to use. */
  tools?: Map<string, JsonText>
  mustCall?: string
  /** Unless `mustCall` names a tool. */
  toolChoice?: 'auto' | 'required' | 'none'
  temperature?: number
  stopSequences?: string[]
  maxTokens?: number
  signal?: AbortSignal
  onText?(text: string): void
}

export interface Said {
  text: string
  /** `input` is as the model wrote it, so that no number is rounded. */
  calls: Array<{ id: string; name: string; input: JsonText }>
  /** To add to the conversation. A call that the SDK could not read has its error here already. */
  messages: ModelMessage[]
  wantsTools: boolean
  isCutShort: boolean
  /** Why it ended, in the provider's own word. */
  finishReason?: string
  inputTokens?: number
  outputTokens?: number
}

function explain(error: unknown): UserError {
  const last = RetryError.isInstance(error) ? error.lastError : error
  const status = APICallError.isInstance(last) ? last.statusCode : undefined
  if (status === 200 || InvalidResponseDataError.isInstance(last)) return new UserError(BROKE_OFF)
  const words = last instanceof Error || typeof last !== 'object' ? messageOf(last) : JSON.stringify(last)
  const tries = RetryError.isInstance(error) ? `, ${error.errors.length} times` : ''
  return new UserError(
    `The model ${status ? `answered with HTTP ${status}` : 'failed'}${tries}: ${words.slice(0, 500)}`,
  )
}

export async function takeTurn(
  model: LanguageModel,
  { system, messages, tools, mustCall, toolChoice, temperature, stopSequences, maxTokens, signal, onText }: Turn,
): Promise<Said> {
  const toolSet: ToolSet = Object.fromEntries(
    Array.from(tools ?? [], ([name, json]) => [
      name,
      {
        description: stringAt(json, 'description'),
        inputSchema: jsonSchema(JSON.parse(member(json, 'inputSchema') ?? '{"type":"object"}') as object),
      },
    ]),
  )
  const result = streamText({
    model,
    system,
    messages,
    tools: toolSet,
    toolChoice: mustCall === undefined ? toolChoice : { type: 'tool', toolName: mustCall },
    temperature,
    stopSequences,
    maxOutputTokens: maxTokens ?? USUAL_MAX_TOKENS,
    maxRetries: MOST_RETRIES,
    abortSignal: signal,
    onError: () => {},
  })
  const said: Said = { text: '', calls: [], messages: [], wantsTools: false, isCutShort: false }
  const written = new Map<string, string>()
  try {
    for await (const part of result.fullStream) {
      if (part.type === 'error') throw part.error
      if (part.type === 'text-delta') {
        said.text += part.text
        onText?.(said.text)
      }
      if (part.type === 'tool-input-delta') written.set(part.id, (written.get(part.id) ?? '') + part.delta)
      if (part.type === 'finish')
        [said.finishReason, said.isCutShort] = [part.rawFinishReason, part.finishReason === 'length']
      if (part.type === 'finish')
        [said.inputTokens, said.outputTokens] = [part.totalUsage.inputTokens, part.totalUsage.outputTokens]
      if (part.type !== 'tool-call') continue
      said.wantsTools = true
      const raw = written.get(part.toolCallId) ?? ''
      const input = syntaxProblem(raw) ? JSON.stringify(part.input) : compactJson(raw)
      if (!part.invalid) said.calls.push({ id: part.toolCallId, name: part.toolName, input })
    }
  } catch (error) {
    if (!signal?.aborted) throw explain(error)
  }
  if (signal?.aborted) throw new UserError('Stopped.')
  if (said.finishReason === undefined) throw new UserError(BROKE_OFF)
  return { ...said, messages: (await result.response).messages }
}
