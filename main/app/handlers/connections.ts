import { z } from 'zod'
import { DEBUG_MODES } from '@shared/debug'
import { LOAD_LIMITS } from '@shared/hub'
import { LIST_NAMES } from '@shared/lists'
import { LOG_LEVELS } from '@shared/meta'
import type { Workspace } from '../../workspace/workspace'
import { handle } from '../ipc'

const text = z.string()
const callRequest = z.union([
  z.object({ serverId: text, key: text, verbatim: text }),
  z.object({ serverId: text, key: text, method: text, params: text.optional(), outputSchema: text.optional() }),
])
const promptAnswer = z
  .union([
    z.object({ result: text }),
    z.object({ error: text }),
    z.object({ values: z.record(text, text), remember: z.boolean() }),
    z.object({ agrees: z.literal(true) }),
  ])
  .optional()
const place = z.object({ file: text, line: z.int().min(0), column: z.int().min(0).optional() })
const within = (most: number, what: string): z.ZodInt =>
  z.int(`${what} is a whole number.`).min(1).max(most, `${what} may be ${most} at most.`)

export function serveConnections({ connections, calls, prompts }: Workspace): void {
  handle('connections.list', [], () => ({ ...connections.state, prompts: prompts.list }))
  handle('connections.open', [text], (id) => connections.open(id))
  handle('connections.debug', [text, z.enum(DEBUG_MODES).optional()], (id, mode) =>
    connections.open(id, { debugMode: mode ?? 'off' }),
  )
  handle('connections.environment', [text, text.optional()], (id, name) => connections.useEnvironment(id, name))
  handle('connections.close', [text], (id) => connections.close(id))
  handle('connections.signIn', [text], (id) => connections.signIn(id))
  handle('connections.cancelSignIn', [text], (id) => connections.live.get(id)?.cancelSignIn())
  handle('connections.signOut', [text], (id) => connections.live.get(id)?.connection.authorizer?.signOut())
  handle('connections.refresh', [text, z.enum(LIST_NAMES)], (id, name) =>
    connections.connected(id).connection.lists.refresh(name),
  )
  handle('connections.logLevel', [text, z.enum(LOG_LEVELS)], (id, level) =>
    connections.connected(id).setLogLevel(level),
  )
  handle('connections.subscribe', [text, text, z.boolean()], (id, uri, isOn) =>
    connections.connected(id).subscribe(uri, isOn),
  )
  handle('connections.complete', [text, text], (id, params) => calls.complete(id, params))
  handle('connections.draft', [text, text, text.optional()], (id, method, params) =>
    connections.connected(id).connection.draft(method, params),
  )
  handle('connections.copy', [text, z.enum(['wirescope', 'curl', 'json']), text, text], (...given) =>
    calls.copy(...given),
  )
  handle('calls.run', [callRequest], (request) => calls.run(request))
  handle('calls.cancel', [text], (key) => calls.cancel(key))
  handle('editor.open', [place, text.optional()], async (where, session) =>
    (await import('../../workspace/editor')).openInEditor(where, connections.folderOf(session)),
  )
  handle('prompts.answer', [z.int(), promptAnswer], (id, answer) => prompts.answer(id, answer))
  handle('prompts.held', [], () => prompts.secrets.count)
  handle('prompts.forget', [], () => prompts.secrets.forget())
  const limits = [within(LOAD_LIMITS.count, 'The count'), within(LOAD_LIMITS.concurrency, 'The concurrency')] as const
  handle('load.run', [text, text, text, ...limits], (id, method, params, count, concurrency) =>
    calls.load(id, { method, params, count, concurrency }),
  )
}
