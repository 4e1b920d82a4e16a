import { z } from 'zod'
import type { Settings } from '@shared/settings'
import { readSettings } from '../../config/settings'
import type { Workspace } from '../../workspace/workspace'
import { handle } from '../ipc'
import type { AskDesktop } from './desktop-link'

export function serveSettings(workspace: Workspace, askDesktop: AskDesktop): void {
  async function applied(settings: Settings): Promise<Settings> {
    await askDesktop('setTheme', settings.theme)
    return settings
  }
  handle('settings.read', [], () => readSettings().then(applied))
  handle('settings.change', [z.looseObject({})], (changes) => workspace.changeSettings(changes).then(applied))
}
