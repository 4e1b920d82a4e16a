import { UserError } from '@shared/errors'
import { quoteValue } from '@shared/filter/compile'
import { syntaxProblem } from '@shared/form/draft'
import type { ViewRow } from '@shared/ipc/reader'
import { prettyJson } from '@shared/json/format'
import { member, withMembers } from '@shared/json/text'
import { call } from '../../bridge'
import type { MenuItem } from '../../ui/menu'
import { copy } from '../../ui/toast'
import { useServers } from '../servers/store'
import { exportSession } from '../sessions/export-dialog'
import { rawSubject } from '../workbench/raw-console'
import { formFor, openSubject } from '../workbench/store'
import { addToFilter } from './store'

/** The saved server that a row's calls can go to: the one that is recording it, or its namesake. */
function serverFor({ session, server: name }: ViewRow): string {
  const { states, saved = [] } = useServers.getState()
  const found = saved.find(({ id }) => states[id]?.session === session) ?? saved.find((server) => server.name === name)
  if (!found)
    throw new UserError(`No saved server is named "${name}". Add one under that name, and this call can be sent to it.`)
  return found.id
}

async function sentIn(row: ViewRow): Promise<string> {
  const { sent } = await call('traffic.detail', row)
  if (sent === undefined) throw new UserError('This frame is too large to edit.')
  return sent
}

export const canResend = ({ from, kind }: ViewRow): boolean => from === 'client' && kind !== 'http'
export const hasForm = (row: ViewRow): boolean =>
  canResend(row) && /^(?:tools\/call|prompts\/get|resources\/read)$/.test(row.method)

export async function openInForm(row: ViewRow): Promise<void> {
  const form = formFor(serverFor(row), await sentIn(row))
  if (form) openSubject(...form)
  else await editAndResend(row)
}

/** A request gets an id that has not been used, as the protocol requires. */
export async function editAndResend(row: ViewRow): Promise<void> {
  const [serverId, sent] = [serverFor(row), await sentIn(row)]
  const isConnected = useServers.getState().states[serverId]?.phase === 'connected'
  const id =
    row.kind === 'request' && isConnected
      ? member(await call('connections.draft', serverId, 'ping', undefined), 'id')
      : undefined
  openSubject(rawSubject(serverId), syntaxProblem(sent) ? sent : prettyJson(id ? withMembers(sent, { id }) : sent))
}

export function rowMenu(row: ViewRow): MenuItem[] {
  const method = `method:${quoteValue(row.method)}`
  const tool = row.tool !== undefined && `tool:${quoteValue(row.tool)}`
  return [
    { label: `Show only ${method}`, run: () => addToFilter(method) },
    { label: `Hide ${method}`, run: () => addToFilter(`-${method}`) },
    tool && { label: `Show only ${tool}`, run: () => addToFilter(tool) },
    hasForm(row) && { label: 'Open in form', run: () => openInForm(row) },
    canResend(row) && { label: 'Edit and resend', run: () => editAndResend(row) },
    { label: 'Copy summary', run: () => copy(`${row.method} ${row.summary}`) },
    { label: 'Export the selected rows…', run: () => exportSession(row.session, 'selected') },
  ]
}
