import { z } from 'zod'
import { EXPORT_FORMATS } from '@shared/export'
import { listSessions } from '../../session/library'
import { peekAtNotes, ruleSchema, setupSchema } from '../../session/notes'
import type { Workspace } from '../../workspace/workspace'
import { handle } from '../ipc'
import type { AskDesktop } from './desktop-link'

const EXTENSIONS = { session: 'jsonl', har: 'har', otlp: 'spans.json' }

const text = z.string()
const setting = z.object({ skip: z.boolean(), note: text, arguments: text }).partial()
const change = z.union([
  z.object({ name: text }),
  z.object({ notes: text }),
  z.object({ notifications: z.boolean() }),
  z.object({ setup: setupSchema.nullable() }),
  z.object({ addRules: z.array(ruleSchema), learned: z.boolean().optional() }),
  z.object({ replaceRule: z.int().nonnegative(), rule: ruleSchema }),
  z.object({ removeRule: z.int().nonnegative() }),
  z.object({ step: z.int().positive(), setting }),
])
const exportRequest = z.object({
  path: text,
  format: z.enum(EXPORT_FORMATS).exclude(['scenario']),
  rows: z.union([z.object({ filter: text }), z.object({ indexes: z.array(z.int().nonnegative()) })]).optional(),
  redactTokens: z.boolean(),
  redactPaths: z.array(text),
  payloads: z.boolean().optional(),
  testName: text.optional(),
})

export function serveSessions({ sessions, jobs }: Workspace, askDesktop: AskDesktop): void {
  handle('files.open', [z.array(text)], (paths) => sessions.open(paths))
  handle('jobs.stop', [text], (name) => {
    void jobs.stop(name)
  })
  handle('steps.list', [text], (path) => sessions.steps(path))
  handle('sessions.list', [], listSessions)
  handle('sessions.remove', [text], (path) => sessions.remove(path))
  handle('sessions.notes', [text], peekAtNotes)
  handle('sessions.change', [text, change], async (...given) =>
    (await import('../../workspace/typed-arguments')).changeTypedNotes(...given),
  )
  handle('sessions.previewExport', [exportRequest], (request) => sessions.export(request))
  handle('sessions.export', [exportRequest, text], async (request, name) => {
    const target = await askDesktop('askWhereToSave', `${name}.${EXTENSIONS[request.format]}`)
    return target === undefined ? undefined : { ...(await sessions.export(request, target)), target }
  })
}
