/** A host on stdio that speaks one revision, keeps all that it is sent, and shares no code with the product. */
import { createInterface } from 'node:readline'

const META = 'io.modelcontextprotocol/'
export const MODERN = '2026-07-28'

const USUAL_ANSWERS = {
  'roots/list': { roots: [{ uri: 'file:///work' }] },
  'elicitation/create': { action: 'accept', content: { word: 'yes' } },
  'sampling/createMessage': { model: 'm', role: 'assistant', content: { type: 'text', text: 'Sampled' } },
}

export async function hostOf(box, args, revision, { capabilities = {}, answers = {}, level } = {}) {
  const { child, stderr, done } = box.spawn(process.execPath, args)
  const write = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`)
  const waiting = new Map()
  const host = {
    frames: [],
    heard: [],
    asked: [],
    answers: { ...USUAL_ANSWERS, ...answers },
    write,
    child,
    stderr,
    done,
  }
  const answer = ({ method, params }) => {
    host.asked.push({ method, params })
    return host.answers[method]
  }
  createInterface({ input: child.stdout }).on('line', (line) => {
    const message = JSON.parse(line)
    const request = message.method ? undefined : waiting.get(message.id)
    host.frames.push({ message, method: request?.method })
    if (!message.method) request?.resolve(message)
    else if (message.id === undefined) host.heard.push(message)
    else write({ id: message.id, result: answer(message) })
  })
  const clientInfo = { name: 'host', version: '1' }
  const meta = revision === MODERN && {
    [`${META}protocolVersion`]: revision,
    [`${META}clientCapabilities`]: capabilities,
    [`${META}clientInfo`]: clientInfo,
    [`${META}logLevel`]: level,
  }
  let lastId = 0
  host.request = async (method, params = {}) => {
    const id = ++lastId
    write({ id, method, params: meta ? { ...params, _meta: { ...meta, ...params._meta } } : params })
    const { result, error } = await new Promise((resolve) => waiting.set(id, { method, resolve }))
    if (result?.resultType !== 'input_required') return result ? { result } : { error }
    const inputResponses = Object.fromEntries(
      Object.entries(result.inputRequests).map(([key, one]) => [key, answer(one)]),
    )
    return host.request(method, { ...params, inputResponses, requestState: result.requestState })
  }
  host.call = (name, given = {}, more) => host.request('tools/call', { name, arguments: given, ...more })
  host.text = async (...given) => (await host.call(...given)).result.content.map(({ text }) => text).join('\n')
  host.close = () => {
    child.stdin.end()
    return done
  }
  if (meta) host.greeting = (await host.request('server/discover')).result
  else {
    host.greeting = (await host.request('initialize', { protocolVersion: revision, capabilities, clientInfo })).result
    write({ method: 'notifications/initialized' })
    if (level) await host.request('logging/setLevel', { level })
  }
  return host
}
