import { z } from 'zod'
import { PACES } from '@shared/ipc/replay'
import { serverSchema } from '../../config/server-schema'
import type { Workspace } from '../../workspace/workspace'
import { handle } from '../ipc'

const text = z.string()
const runRequest = z.object({
  path: text,
  server: serverSchema,
  only: z.array(z.int()).optional(),
  pace: z.enum(PACES),
})

export function serveReplay({ replays, sessions }: Workspace): void {
  handle('replay.run', [runRequest], (request) => replays.run(request))
  handle('replay.learn', [runRequest], (request) => replays.learn(request))
  handle('replay.resume', [text, z.enum(['step', 'finish', 'stop'])], (path, how) => replays.resume(path, how))
  handle('replay.compare', [text, text], (path, other) => replays.compare(path, other))
  handle('replay.rejudge', [text], (path) => replays.rejudge(path))
  handle('replay.rows', [text, z.int()], (path, step) => replays.rows(path, step))
  handle('replay.accept', [text], (path) => sessions.accept(path))
  handle('replay.report', [text, z.enum(['html', 'junit', 'json'])], (path, format) => replays.report(path, format))
}
