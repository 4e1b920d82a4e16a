/** Answers a server's `sampling/createMessage` with the model. */
import type { ModelMessage } from 'ai'
import { UserError } from '@shared/errors'
import { syntaxProblem } from '@shared/form/draft'
import { elements, type JsonText, member, numberAt, objectText, quote, stringAt } from '@shared/json/text'
import { type Model, takeTurn } from './model'

/** Text and a user's images go as they are. Earlier tool uses and their results go as their JSON. */
function messageOf(json: JsonText): ModelMessage {
  const content = member(json, 'content') ?? ''
  const blocks = content[0] === '[' ? elements(content) : [content]
  const textOf = (block: JsonText): { type: 'text'; text: string } => ({
    type: 'text',
    text: stringAt(block, 'text') ?? block,
  })
  if (stringAt(json, 'role') === 'assistant') return { role: 'assistant', content: blocks.map(textOf) }
  const imageOf = (block: JsonText): { type: 'image'; image: Buffer; mediaType?: string } => ({
    type: 'image',
    image: Buffer.from(stringAt(block, 'data') ?? '', 'base64'),
    mediaType: stringAt(block, 'mimeType'),
  })
  return {
    role: 'user',
    content: blocks.map((block) => (stringAt(block, 'type') === 'image' ? imageOf(block) : textOf(block))),
  }
}

export async function sampleWith(model: Model, name: string, params: JsonText): Promise<JsonText> {
  const stops = elements(member(params, 'stopSequences')).flatMap((stop) => stringAt(stop) || [])
  const { text, calls, isCutShort, isRefused, finishReason } = await takeTurn(model, {
    system: stringAt(params, 'systemPrompt'),
    messages: elements(member(params, 'messages')).map(messageOf),
    tools: new Map(elements(member(params, 'tools')).map((tool) => [stringAt(tool, 'name') ?? '', tool])),
    toolChoice: (['auto', 'required', 'none'] as const).find((mode) => mode === stringAt(params, 'toolChoice', 'mode')),
    temperature: numberAt(params, 'temperature'),
    stopSequences: stops.length > 0 ? stops : undefined,
    maxTokens: numberAt(params, 'maxTokens'),
  })
  const broken = calls.find(({ input }) => syntaxProblem(input))
  if (broken) throw new UserError(`The model called ${broken.name} with arguments that are not JSON.`)
  const uses = calls.map(({ id, name: tool, input }) =>
    objectText({ type: quote('tool_use'), id: quote(id), name: quote(tool), input }),
  )
  // An OpenAI endpoint does not say whether a stop sequence ended the text.
  const ending = isRefused
    ? 'contentFilter'
    : isCutShort
      ? 'maxTokens'
      : finishReason === 'stop_sequence'
        ? 'stopSequence'
        : 'endTurn'
  return objectText({
    role: quote('assistant'),
    content: uses.length > 0 ? `[${uses.join(',')}]` : JSON.stringify({ type: 'text', text }),
    model: quote(name),
    stopReason: quote(uses.length > 0 ? 'toolUse' : ending),
  })
}
