import { createRequire } from 'node:module'
import { resolve } from 'node:path'
import { requireLoopbackOnly } from './run-host.mjs'

export const SERVERS = JSON.parse(process.env.THIRD_PARTY_SERVERS ?? '[]')

/** Lists all that a server declares, makes its calls, and gives its tools and the session. */
export async function visit(box, { command, args, calls }) {
  requireLoopbackOnly()
  process.env.WIRESCOPE_HOME = box.home
  const { connect } = createRequire(import.meta.url)(resolve('out/main/api.cjs'))
  const server = await connect({ command, args, cwd: box.dir, env: { HOME: box.dir }, timeoutSeconds: 120 })
  const { tools } = JSON.parse((await server.list('tools')).raw)
  for (const list of ['prompts', 'resources']) if (server.info.capabilities[list]) await server.list(list)
  const outcomes = []
  for (const [tool, values] of Object.entries(calls)) outcomes.push((await server.call(tool, values)).outcome)
  await server.close()
  return { tools, outcomes, session: server.session }
}
