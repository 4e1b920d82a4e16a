/** A local endpoint that streams as OpenAI's and Anthropic's do. A script decides what the model says. */
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'

const halves = (text) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)]
let lastId = 0

function* openAi({ text, calls = [], finish: ending, signature }) {
  const chunk = (delta, finish = null) => ({
    id: 'c',
    object: 'chat.completion.chunk',
    choices: [{ index: 0, delta, finish_reason: finish }],
  })
  yield chunk({ role: 'assistant' })
  for (const content of text ? halves(text) : []) yield chunk({ content })
  for (const [index, [name, input]] of calls.entries()) {
    yield chunk({
      tool_calls: [
        {
          index,
          id: `call_${++lastId}`,
          type: 'function',
          function: { name, arguments: '' },
          extra_content: signature && { google: { thought_signature: signature } },
        },
      ],
    })
    for (const part of halves(input)) yield chunk({ tool_calls: [{ index, function: { arguments: part } }] })
  }
  yield chunk({}, ending ?? (calls.length > 0 ? 'tool_calls' : 'stop'))
  yield { id: 'c', object: 'chat.completion.chunk', choices: [], usage: { prompt_tokens: 10, completion_tokens: 2 } }
}

function* anthropic({ text, calls = [] }) {
  yield {
    type: 'message_start',
    message: { id: 'm', role: 'assistant', model: 'm', content: [], usage: { input_tokens: 1, output_tokens: 0 } },
  }
  const blocks = [
    ...(text ? [[{ type: 'text', text: '' }, halves(text).map((part) => ({ type: 'text_delta', text: part }))]] : []),
    ...calls.map(([name, input]) => [
      { type: 'tool_use', id: `toolu_${++lastId}`, name, input: {} },
      halves(input).map((part) => ({ type: 'input_json_delta', partial_json: part })),
    ]),
  ]
  for (const [index, [block, deltas]] of blocks.entries()) {
    yield { type: 'content_block_start', index, content_block: block }
    for (const delta of deltas) yield { type: 'content_block_delta', index, delta }
    yield { type: 'content_block_stop', index }
  }
  yield {
    type: 'message_delta',
    delta: { stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn' },
    usage: { output_tokens: 1 },
  }
  yield { type: 'message_stop' }
}

const textIn = (content) => (typeof content === 'string' ? content : content.map(({ text }) => text ?? '').join(''))

/** The same view of a request in either protocol. */
function read({ messages, tools = [] }, headers) {
  const results = messages.flatMap(({ role, content }) => {
    if (role === 'tool') return [content]
    if (!Array.isArray(content)) return []
    return content.filter(({ type }) => type === 'tool_result').map((part) => textIn(part.content))
  })
  return {
    task: textIn(messages.find(({ role }) => role === 'user').content),
    tools: tools.map((tool) => tool.name ?? tool.function.name),
    results,
    key: headers['x-api-key'] ?? headers.authorization?.replace('Bearer ', ''),
  }
}

/**
 * `script` gives `{ text, calls: [[name, json]] }` or `{ status }`. With `pause`, a promise, the stream stops after the
 * first half of the text; with `cut`, it ends there, by a reset or by a quiet close.
 */
export async function modelEndpoint(box, script) {
  const [requests, bodies] = [[], []]
  const server = createServer(async (request, response) => {
    const body = await json(request)
    const asked = read(body, request.headers)
    bodies.push(body)
    requests.push(asked)
    const reply = await script(asked, body)
    if (reply.status) {
      response.writeHead(reply.status, { 'content-type': 'application/json', 'retry-after': '0' })
      return response.end(
        JSON.stringify({ type: 'error', error: { type: 'api_error', message: reply.message ?? 'No.' } }),
      )
    }
    const isAnthropic = request.url === '/v1/messages'
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    for (const [at, event] of [...(isAnthropic ? anthropic : openAi)(reply)].entries()) {
      await new Promise((sent) =>
        response.write(`${isAnthropic ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`, sent),
      )
      if (at !== (isAnthropic ? 2 : 1)) continue
      if (reply.cut) return reply.cut === 'reset' ? response.destroy() : response.end()
      await reply.pause
    }
    response.end(isAnthropic ? '' : 'data: [DONE]\n\n')
  })
  return { requests, bodies, url: `http://127.0.0.1:${await box.listen(server)}/v1` }
}
