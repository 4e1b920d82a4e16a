/** What only the main process can do: dialogs, links, the clipboard and the theme. None of it grows with the data. */
import { readFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { BrowserWindow, clipboard, dialog, nativeTheme, net, shell } from 'electron'
import { z } from 'zod'
import { UserError } from '@shared/errors'
import { NOTICES_FILE } from '@shared/notices'
import type { Settings } from '@shared/settings'
import { readUpTo } from '../util/bytes'
import { installedPath } from '../util/paths'
import { closeApp, giveToApp, openApp, takeFromApp } from './apps'
import { followWithDevTools, openDevTools } from './devtools'
import { handle } from './ipc'
import { setMenu } from './menu'
import { emit } from './window'

const MAX_IMAGE_BYTES = 16 * 1024 * 1024
const text = z.string()
const link = z.url({ protocol: /^https?$/, error: 'Only http and https links are opened.' })
const inspector = z.string().regex(/^(?:127\.0\.0\.1|\[::1\]):\d+\/[\w-]+$/, 'DevTools open on loopback only.')

const givenFiles: string[] = []

export function giveFiles(paths: string[]): void {
  givenFiles.push(...paths)
  emit('files.given', undefined)
}

const parent = (): BrowserWindow => BrowserWindow.getAllWindows()[0]!

/** Left to itself, each dialog would begin in Downloads. */
let lastFolder = homedir()

/** On Linux only the user can make a dialog show hidden files, which most configs are. */
const OPEN_TITLE = process.platform === 'linux' ? 'Open (Ctrl+H shows hidden files)' : undefined

/** What the engine may ask of the main process. */
export const desktop = {
  async askWhereToSave(name: string): Promise<string | undefined> {
    const { canceled, filePath } = await dialog.showSaveDialog(parent(), {
      defaultPath: join(lastFolder, name.replace(/[\\/:*?"<>|\p{Cc}]/gu, '-').slice(-120)),
    })
    if (canceled) return undefined
    lastFolder = dirname(filePath)
    return filePath
  },
  browse: (url: string): Promise<void> => shell.openExternal(url),
  setTheme(theme: Settings['theme']): void {
    nativeTheme.themeSource = theme
  },
  openApp,
  takeFromApp,
  giveToApp,
  closeApp,
}

export type Desktop = typeof desktop

async function fetchImage(url: string): Promise<{ bytes: Uint8Array; mimeType: string }> {
  const response = await net.fetch(url, { credentials: 'omit', signal: AbortSignal.timeout(15_000) })
  if (!response.ok) throw new UserError(`${url} answered with HTTP ${response.status}.`)
  const bytes = await readUpTo((response.body ?? []) as AsyncIterable<Uint8Array>, MAX_IMAGE_BYTES)
  if (bytes.length > MAX_IMAGE_BYTES)
    throw new UserError(`${url} is over the limit of ${MAX_IMAGE_BYTES / 2 ** 20} MiB for an image.`)
  return { bytes, mimeType: response.headers.get('content-type') ?? '' }
}

export function serveDesktop(): void {
  setMenu()
  handle('files.takeGiven', [], () => givenFiles.splice(0))
  handle('files.pick', [z.enum(['files', 'folder'])], async (kind) => {
    const properties = kind === 'files' ? (['openFile', 'multiSelections'] as const) : (['openDirectory'] as const)
    const { filePaths } = await dialog.showOpenDialog(parent(), {
      title: OPEN_TITLE,
      defaultPath: lastFolder,
      properties: [...properties, 'showHiddenFiles'],
    })
    if (filePaths[0]) lastFolder = dirname(filePaths[0])
    return filePaths
  })
  handle('files.reveal', [text], (path) => shell.showItemInFolder(path))
  handle('notices.read', [], () => readFile(installedPath(NOTICES_FILE), 'utf8'))
  handle('links.open', [link], (url) => shell.openExternal(url))
  handle('links.image', [link], fetchImage)
  handle('devtools.open', [text, text, inspector], (...server) => openDevTools(parent(), ...server))
  handle('devtools.follow', [text, inspector], followWithDevTools)
  handle('clipboard.write', [text], (copied) => clipboard.writeText(copied))
}
