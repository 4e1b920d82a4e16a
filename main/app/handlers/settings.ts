import { nativeTheme } from 'electron'
import { z } from 'zod'
import { UserError } from '@shared/errors'
import type { Settings } from '@shared/settings'
import { changeSettings, readSettings } from '../../config/settings'
import { applyRetention } from '../../log/retention'
import { handle } from '../ipc'
import { isRecording } from './connections'

const RETENTION_MS = 3_600_000

function apply(settings: Settings): Settings {
  nativeTheme.themeSource = settings.theme
  applyRetention(settings, isRecording).catch(console.error)
  return settings
}

export function serveSettings(): void {
  // A file that cannot be read is reported when the window asks for it.
  const refresh = (): void => void readSettings().then(apply, () => {})
  refresh()
  setInterval(refresh, RETENTION_MS)
  handle('settings.read', [], readSettings)
  handle('settings.change', [z.looseObject({})], (changes) =>
    changeSettings(() => changes).then(apply, (error: unknown) =>
      Promise.reject(error instanceof z.ZodError ? new UserError(z.prettifyError(error)) : error),
    ),
  )
}
