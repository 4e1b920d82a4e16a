import { z } from 'zod'
import { checkPath } from '@shared/diff/path'
import { UserError } from '@shared/errors'
import type { ExportRequest } from '@shared/ipc/sessions'
import type { Redaction } from '@shared/sessions'
import { listSessions, removeSession } from '../../log/library'
import type { Watch } from '../../log/reader'
import { dataPath } from '../../paths'
import { changeNotes, readNotes, ruleSchema } from '../../replay/notes'
import { type ExportOptions, exportSession, previewRedaction } from '../../share/export'
import { knownSecrets } from '../../share/known-secrets'
import { batched, emit, handle } from '../ipc'
import { read } from '../reader'
import { watchFolder } from '../watch-folder'
import { isRecording } from './connections'
import { askWhereToSave } from './files'
import { longWork } from './long-work'

const text = z.string()
const setting = z.object({ skip: z.boolean(), note: text, arguments: text }).partial()
const change = z.union([
  z.object({ name: text }),
  z.object({ notes: text }),
  z.object({ addRules: z.array(ruleSchema) }),
  z.object({ removeRule: z.int().nonnegative() }),
  z.object({ step: z.int().positive(), setting }),
])
const exportRequest = z.object({
  path: text,
  format: z.enum(['session', 'har']),
  rows: z.union([z.object({ filter: text }), z.object({ indexes: z.array(z.int().nonnegative()) })]).optional(),
  redactTokens: z.boolean(),
  redactPaths: z.array(text),
})

async function plan(
  { path, format, rows, redactTokens, redactPaths }: ExportRequest,
  watch: Watch,
): Promise<[Redaction, ExportOptions]> {
  redactPaths.forEach(checkPath)
  const offsets = rows && (await read('linesToKeep', path, rows))
  return [
    { secrets: await knownSecrets(), tokens: redactTokens, paths: redactPaths },
    { format, offsets, ...watch },
  ]
}

export function serveSessions(): void {
  const announce = batched(() => emit('sessions.changed', undefined), 100)
  watchFolder(dataPath('sessions'), (event) => event === 'rename' && announce())

  handle('sessions.list', [], listSessions)
  handle('sessions.remove', [text], async (path) => {
    if (isRecording(path)) throw new UserError('This session is still being recorded. Disconnect its server first.')
    await removeSession(path)
  })
  handle('sessions.notes', [text], readNotes)
  handle('sessions.change', [text, change], changeNotes)
  handle('sessions.previewExport', [exportRequest], (request) =>
    longWork('export', async (watch) => previewRedaction(request.path, ...(await plan(request, watch)))),
  )
  handle('sessions.export', [exportRequest, text], async (request, name) => {
    const target = await askWhereToSave(`${name}.${request.format === 'har' ? 'har' : 'jsonl'}`)
    if (target !== undefined)
      await longWork('export', async (watch) => exportSession(request.path, target, ...(await plan(request, watch))))
    return target
  })
}
