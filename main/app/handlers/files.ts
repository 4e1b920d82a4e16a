import { BrowserWindow, clipboard, dialog, net, shell } from 'electron'
import { z } from 'zod'
import { messageOf, UserError } from '@shared/errors'
import type { ImportSource } from '@shared/import'
import { rememberOpened } from '../../log/library'
import { readSessionHeader } from '../../log/reader'
import { emit, handle } from '../ipc'
import { read } from '../reader'
import { writeWholeFile } from '../../write-file'

const MAX_IMAGE_BYTES = 16 * 1024 * 1024
const text = z.string()
const link = z.url({ protocol: /^https?$/, error: 'Only http and https links are opened.' })

const given: string[] = []

export function giveFiles(paths: string[]): void {
  given.push(...paths)
  emit('files.given', undefined)
}

const parent = (): BrowserWindow => BrowserWindow.getAllWindows()[0]!

export async function askWhereToSave(name: string): Promise<string | undefined> {
  const { canceled, filePath } = await dialog.showSaveDialog(parent(), {
    defaultPath: name.replace(/[\\/:*?"<>|\p{Cc}]/gu, '-').slice(-120),
  })
  return canceled ? undefined : filePath
}

async function openFiles(paths: string[]): Promise<{ sessions: string[]; sources: ImportSource[] }> {
  const [{ asSession, kindOfFile }, { importPath }] = await Promise.all([
    import('../../share/foreign'),
    import('../../config/import/sources'),
  ])
  const sessions: string[] = []
  const sources: ImportSource[] = []
  for (const path of paths) {
    try {
      if ((await kindOfFile(path)) === 'other') sources.push(...(await importPath(path)))
      else {
        const session = await asSession(path)
        readSessionHeader(session)
        await rememberOpened(session)
        sessions.push(session)
      }
    } catch (error) {
      sources.push({ name: path, result: { fault: { message: messageOf(error) } } })
    }
  }
  return { sessions, sources }
}

async function fetchImage(url: string): Promise<{ bytes: Uint8Array; mimeType: string }> {
  const response = await net.fetch(url, { credentials: 'omit', signal: AbortSignal.timeout(15_000) })
  if (!response.ok) throw new UserError(`${url} answered with HTTP ${response.status}.`)
  const chunks: Uint8Array[] = []
  let size = 0
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    if ((size += chunk.length) > MAX_IMAGE_BYTES)
      throw new UserError(`${url} is over the limit of ${MAX_IMAGE_BYTES / 2 ** 20} MiB for an image.`)
    chunks.push(chunk)
  }
  return { bytes: Buffer.concat(chunks), mimeType: response.headers.get('content-type') ?? '' }
}

export function serveFiles(): void {
  handle('files.open', [z.array(text)], openFiles)
  handle('files.takeGiven', [], () => given.splice(0))
  handle('files.pick', [z.enum(['files', 'folder'])], async (kind) => {
    const properties = kind === 'files' ? (['openFile', 'multiSelections'] as const) : (['openDirectory'] as const)
    return (await dialog.showOpenDialog(parent(), { properties: [...properties, 'showHiddenFiles'] })).filePaths
  })
  handle('files.save', [text, z.union([text, z.instanceof(Uint8Array), z.int()])], async (name, content) => {
    const path = await askWhereToSave(name)
    if (path === undefined) return undefined
    const data = typeof content === 'number' ? await read('textOfDoc', content) : content
    await writeWholeFile(path, data)
    return path
  })
  handle('files.reveal', [text], (path) => shell.showItemInFolder(path))
  handle('links.open', [link], (url) => shell.openExternal(url))
  handle('links.image', [link], fetchImage)
  handle('clipboard.write', [text], (copied) => clipboard.writeText(copied))
}
