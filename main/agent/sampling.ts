/** Answers a server's `sampling/createMessage` with the model. */
import type { ImagePart, ModelMessage, TextPart } from 'ai'
import { contentBlocks } from '@shared/content'
import { UserError } from '@shared/errors'
import { syntaxProblem } from '@shared/form/draft'
import { elements, type JsonText, member, numberAt, objectText, quote, stringAt } from '@shared/json/text'
import { type Model, type ModelReply, takeTurn } from './model'

/** A block with no text, such as an earlier tool use, goes to the model as its JSON. */
const textPart = (block: JsonText): TextPart => ({ type: 'text', text: stringAt(block, 'text') ?? block })

function userPart(block: JsonText): TextPart | ImagePart {
  if (stringAt(block, 'type') !== 'image') return textPart(block)
  const image = Buffer.from(stringAt(block, 'data') ?? '', 'base64')
  return { type: 'image', image, mediaType: stringAt(block, 'mimeType') }
}

function modelMessage(json: JsonText): ModelMessage {
  if (stringAt(json, 'role') === 'assistant') return { role: 'assistant', content: contentBlocks(json).map(textPart) }
  return { role: 'user', content: contentBlocks(json).map(userPart) }
}

function stopReason({ calls, end }: ModelReply): string {
  if (calls.length > 0) return 'toolUse'
  if (end.finishReason === 'content-filter') return 'contentFilter'
  if (end.finishReason === 'length') return 'maxTokens'
  // An OpenAI endpoint does not say whether a stop sequence ended the text.
  return end.rawFinishReason === 'stop_sequence' ? 'stopSequence' : 'endTurn'
}

export async function sampleWith(model: Model, name: string, params: JsonText): Promise<JsonText> {
  const stops = elements(member(params, 'stopSequences'))
    .map((stop) => stringAt(stop) ?? '')
    .filter(Boolean)
  const reply = await takeTurn(model, {
    system: stringAt(params, 'systemPrompt'),
    messages: elements(member(params, 'messages')).map(modelMessage),
    tools: new Map(elements(member(params, 'tools')).map((tool) => [stringAt(tool, 'name') ?? '', tool])),
    toolChoice: (['auto', 'required', 'none'] as const).find((mode) => mode === stringAt(params, 'toolChoice', 'mode')),
    temperature: numberAt(params, 'temperature'),
    stopSequences: stops.length > 0 ? stops : undefined,
    maxOutputTokens: numberAt(params, 'maxTokens'),
  })
  const broken = reply.calls.find(({ input }) => syntaxProblem(input))
  if (broken) throw new UserError(`The model called ${broken.name} with arguments that are not JSON.`)
  const uses = reply.calls.map(({ id, name: tool, input }) =>
    objectText({ type: quote('tool_use'), id: quote(id), name: quote(tool), input }),
  )
  const content = uses.length > 0 ? `[${uses.join(',')}]` : JSON.stringify({ type: 'text', text: reply.text })
  return objectText({ role: quote('assistant'), content, model: quote(name), stopReason: quote(stopReason(reply)) })
}
