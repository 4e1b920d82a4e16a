/** Every way in for a file or a text: dropped, pasted, picked, found, or named on the command line. */
import { type ReactNode, useState } from 'react'
import type { ImportSource } from '@shared/import'
import { call, on } from '../../bridge'
import { Dialog, Labelled, showDialog } from '../../ui/dialog'
import { TextArea } from '../../ui/inputs'
import { toast } from '../../ui/toast'
import { loadSessions } from '../sessions/store'
import { goTo } from '../shell/place'
import { ImportPreview } from './preview'

const preview = (sources: ImportSource[]): void => showDialog(<ImportPreview sources={sources} />)

export async function openFiles(paths: string[]): Promise<void> {
  if (paths.length === 0) return
  const { sessions, sources } = await call('files.open', paths)
  if (sources.length > 0) preview(sources)
  const [path] = sessions
  if (path === undefined) return
  await loadSessions()
  goTo({ kind: 'session', path })
}

export const pickFiles = async (kind: 'files' | 'folder' = 'files'): Promise<void> =>
  openFiles(await call('files.pick', kind))

export const openText = async (text: string): Promise<void> => preview(await call('import.text', text))

export async function findServers(): Promise<void> {
  const sources = await call('import.find')
  if (sources.length > 0) preview(sources)
  else
    toast(
      'info',
      'No host on this computer has an MCP server in its usual config. Drop a file or a project folder instead.',
    )
}

function PasteConfig(): ReactNode {
  const [text, setText] = useState('')
  return (
    <Dialog
      title="Paste a config"
      width={640}
      submit={{ label: 'Preview', isDisabled: text.trim() === '', run: () => openText(text) }}
    >
      <Labelled
        label="Text"
        hint="A config or a piece of one, a README, a “claude mcp add” line, an install link, a command or a URL."
      >
        <TextArea style={{ minHeight: 160 }} value={text} onChange={setText} />
      </Labelled>
    </Dialog>
  )
}

export const pasteConfig = (): void => showDialog(<PasteConfig />)

const takeGiven = async (): Promise<void> => openFiles(await call('files.takeGiven'))
on('files.given', () => void takeGiven())
void takeGiven()
