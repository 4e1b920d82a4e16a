/** Sessions that are written as text, with no server. */
const HEADER = '{"wirescope":1,"startedAt":"2026-01-01T00:00:00Z","server":{"name":"s","transport":"stdio"}}\n'

/** A call of `echo` and its answer, as two lines of a session. */
export function callLines(id, text, args = { n: id }) {
  const request = { jsonrpc: '2.0', id, method: 'tools/call', params: { name: 'echo', arguments: args } }
  const answer = { jsonrpc: '2.0', id, result: { content: [{ type: 'text', text }] } }
  const frames = [
    { t: id, from: 'client', msg: request },
    { t: id + 0.5, from: 'server', msg: answer },
  ]
  return frames.map((frame) => `${JSON.stringify(frame)}\n`).join('')
}

export const sessionOf = (box, name, lines) => box.write(`${name}.jsonl`, HEADER + lines.join(''))
