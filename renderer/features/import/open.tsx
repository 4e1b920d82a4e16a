/** Opens a file or a text that was dropped, pasted, picked, found, or named on the command line. */
import { type ReactNode, useState } from 'react'
import type { ImportSource } from '@shared/import'
import { SCENARIO_FILE } from '@shared/scenario'
import { call, on } from '../../bridge'
import { Dialog, showDialog } from '../../ui/dialog'
import { TextArea } from '../../ui/inputs'
import { toast } from '../../ui/toast'
import { HostLogs } from '../logs/host-logs'
import { openScenario } from '../scenario/store'
import { showSession } from '../session/store'
import { ImportPreview } from './preview'

const preview = (sources: ImportSource[]): void => showDialog(<ImportPreview sources={sources} />)

export async function openFiles(given: string[]): Promise<void> {
  const scenario = given.find((path) => SCENARIO_FILE.test(path))
  if (scenario !== undefined) await openScenario(scenario)
  const paths = given.filter((path) => !SCENARIO_FILE.test(path))
  if (paths.length === 0) return
  const { sessions, sources } = await call('files.open', paths)
  if (sources.length > 0) preview(sources)
  const [path] = sessions
  if (path !== undefined) await showSession(path)
}

export const pickFiles = async (kind: 'files' | 'folder' = 'files'): Promise<void> =>
  openFiles(await call('files.pick', kind))

export async function openText(text: string): Promise<void> {
  const session = await call('logs.paste', text)
  if (session === undefined) preview(await call('import.text', text))
  else await showSession(session)
}

export async function findServers(): Promise<void> {
  const [sources, logs] = await Promise.all([call('import.find'), call('logs.find')])
  const offered = <HostLogs logs={logs} open={(path) => openFiles([path])} />
  if (sources.length > 0) showDialog(<ImportPreview sources={sources}>{offered}</ImportPreview>)
  else if (logs.length > 0)
    showDialog(
      <Dialog title="No servers were found, but logs were" width={760}>
        {offered}
      </Dialog>,
    )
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
      <TextArea
        label="Text"
        hint="A config or a piece of one, a README, a “claude mcp add” line, an install link, a command, a URL or a host’s log."
        style={{ minHeight: 160 }}
        value={text}
        onChange={setText}
      />
    </Dialog>
  )
}

export const pasteConfig = (): void => showDialog(<PasteConfig />)

const openGivenFiles = async (): Promise<void> => openFiles(await call('files.takeGiven'))
on('files.given', openGivenFiles)
void openGivenFiles()
