import { z } from 'zod'
import { DISPLAY_MODES } from '@shared/apps'
import { writeWholeFile } from '../../util/write-file'
import type { Front } from '../../workspace/front'
import type { Workspace } from '../../workspace/workspace'
import { handle } from '../ipc'
import type { AskDesktop } from './desktop-link'

const text = z.string()
const source = z.union([z.object({ serverId: text, tool: text }), z.object({ session: text, step: z.int() })])
const look = z.object({
  theme: z.enum(['light', 'dark']),
  device: z.enum(['desktop', 'phone']),
  locale: text,
  timeZone: text,
  streamsInput: z.boolean(),
})

export const appFramesOf = (askDesktop: AskDesktop): Front['apps'] => ({
  open: (page) => askDesktop('openApp', page),
  take: (id) => askDesktop('takeFromApp', id),
  give: (id, command) => askDesktop('giveToApp', id, command),
  close: (id) => askDesktop('closeApp', id),
  async save(name, bytes) {
    const path = await askDesktop('askWhereToSave', name)
    if (path !== undefined) await writeWholeFile(path, bytes)
    return path !== undefined
  },
})

export function serveApps({ apps }: Workspace, askDesktop: AskDesktop): void {
  handle('apps.open', [source, look], (...given) => apps.open(...given))
  handle('apps.look', [text, look], (id, next) => apps.get(id)?.setLook(next))
  handle('apps.mode', [text, z.enum(DISPLAY_MODES)], (id, mode) => apps.get(id)?.setMode(mode))
  handle('apps.decide', [text, z.int(), z.enum(['yes', 'always', 'no'])], (id, ask, choice) =>
    apps.get(id)?.asks.decide(ask, choice),
  )
  handle('apps.devtools', [text], (id) => askDesktop('giveToApp', id, { opensDevTools: true }))
  handle('apps.close', [text], (id) => apps.get(id)?.close())
}
