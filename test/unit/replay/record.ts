import { makeCall } from '@main/client/call'
import { connectionTo } from '@main/config/connect'
import { SessionWriter } from '@main/session/writer'
import { fixture, nodeServer } from '../../support'
import { onNode } from '../box'

/** Records what `work` does to a server in `name`, and gives the file's path. */
export async function record(box, name, server, work, options) {
  const connection = connectionTo(server, new SessionWriter(box.path(name), server), options)
  await connection.open()
  const send = async (method, params, callOptions) => {
    const outcome = await makeCall(connection, method, params && JSON.stringify(params), callOptions)
    return outcome.json && JSON.parse(outcome.json)
  }
  const call = (tool, args = {}, callOptions) => send('tools/call', { name: tool, arguments: args }, callOptions)
  await work({ send, call, connection }).finally(() => connection.close())
  return box.path(name)
}

export const shop = (...change) => onNode(fixture('shop-server.mjs'), ...change)

export const SHOP_LINK = { rule: 'link', step: 2, path: '$.result.content[0].text.id' }

/** Five steps, and the two rules that they need. */
export function recordShop(box, name = 'shop.jsonl') {
  box.write(name.replace('.jsonl', '.wirescope.json'), { rules: [{ rule: 'type', path: '$..createdAt' }, SHOP_LINK] })
  return record(box, name, nodeServer('shop', fixture('shop-server.mjs')), async ({ send, call }) => {
    await send('tools/list')
    const { id } = JSON.parse((await call('create_order', { item: 'tea' })).content[0].text)
    await call('get_order', { id })
    await call('ledger')
    await call('refund')
  })
}

export async function replay(box, args, options) {
  const { code, stdout, stderr } = await box.cli(['replay', '--json', ...args], options)
  const [report] = JSON.parse(stdout).sessions
  const changes = report.steps.flatMap(({ step, differences = [] }) => differences.map(({ path }) => `${step} ${path}`))
  return { code, stderr, report, changes, verdicts: report.steps.map(({ verdict }) => verdict) }
}
