import { z } from 'zod'
import type { Workspace } from '../../workspace/workspace'
import { handle } from '../ipc'
import type { AskDesktop } from './desktop-link'

export function serveAudit({ jobs, viewer }: Workspace, askDesktop: AskDesktop): void {
  handle('audit.read', [z.string()], (filter) =>
    jobs.run('audit', (watch) => viewer.ask('readAudit', [filter], watch), true),
  )
  handle('audit.export', [z.string(), z.enum(['csv', 'jsonl'])], async (filter, format) => {
    const path = await askDesktop('askWhereToSave', `audit.${format}`)
    if (path !== undefined)
      await jobs.run('audit', (watch) => viewer.ask('exportAudit', [filter, format, path], watch), true)
    return path
  })
}
