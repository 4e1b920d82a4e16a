/** A model for each real host's API that makes the given calls, one in each turn, and then ends. */
const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 }

export const APIS = {
  'claude-code': {
    results: ({ messages = [] }) =>
      messages
        .flatMap(({ content }) => (Array.isArray(content) ? content : []))
        .flatMap((part) => (part.type === 'tool_result' ? [part.content] : [])),
    events: (call, id) => [
      { type: 'message_start', message: { id, type: 'message', role: 'assistant', model: 'm', content: [], usage } },
      {
        type: 'content_block_start',
        index: 0,
        content_block: call ? { type: 'tool_use', id, name: call.name, input: {} } : { type: 'text', text: '' },
      },
      {
        type: 'content_block_delta',
        index: 0,
        delta: call
          ? { type: 'input_json_delta', partial_json: JSON.stringify(call.args) }
          : { type: 'text_delta', text: 'Done.' },
      },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: call ? 'tool_use' : 'end_turn' }, usage },
      { type: 'message_stop' },
    ],
  },
  codex: {
    results: ({ input = [] }) => input.flatMap((item) => (item.type === 'function_call_output' ? [item.output] : [])),
    events: (call, id) => [
      { type: 'response.created', response: { id } },
      {
        type: 'response.output_item.done',
        item: call
          ? {
              type: 'function_call',
              call_id: id,
              name: call.name,
              namespace: 'mcp__srv',
              arguments: JSON.stringify(call.args),
            }
          : { type: 'message', role: 'assistant', id, content: [{ type: 'output_text', text: 'Done.' }] },
      },
      { type: 'response.completed', response: { id, usage } },
    ],
  },
  'gemini-cli': {
    results: ({ contents = [] }) =>
      contents.flatMap(({ parts }) => parts).flatMap((part) => part.functionResponse?.response ?? []),
    events: (call) => [
      {
        candidates: [
          {
            content: { role: 'model', parts: [call ? { functionCall: call } : { text: 'Done.' }] },
            finishReason: 'STOP',
          },
        ],
      },
    ],
  },
}

/** A host may respell a tool's name, so `calls` give a pattern for it. */
export const scriptedModel = (host, calls) => (body, tools, response) => {
  const turn = APIS[host].results(body).length
  const [pattern, args] = calls[turn] ?? []
  const tool = pattern && tools.find(({ name }) => pattern.test(name))
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  for (const event of APIS[host].events(tool && { name: tool.name, args }, `turn_${turn}`))
    response.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`)
  response.end()
}
