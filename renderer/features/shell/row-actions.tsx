import type { ReactNode } from 'react'
import { APP_ROWS } from '@shared/apps'
import { UserError } from '@shared/errors'
import { quoteValue } from '@shared/filter/compile'
import type { ViewRow } from '@shared/ipc/viewer'
import { member } from '@shared/json/text'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { Menu, type MenuItem } from '../../ui/menu'
import { copy, toast } from '../../ui/toast'
import { loadServers, useServers } from '../client/store'
import { exportSession } from '../export/export-dialog'
import { prettyIfJson } from '../form/entry'
import { addRowsToScenario, addToScenario } from '../scenario/add-dialog'
import { recordedServer, useSessions } from '../session/store'
import { addBreakpoint } from '../tap/store'
import { addToFilter, useTraffic } from '../traffic/store'
import { rawSubject } from '../workbench/raw-console'
import { formFor, openSubject } from '../workbench/store'

/** Finds the saved server that records a row, or else one of the same name. With neither, adds the session's server. */
async function serverFor({ session, server: name }: ViewRow): Promise<string> {
  const { states, saved = [] } = useServers.getState()
  const found = saved.find(({ id }) => states[id]?.session === session) ?? saved.find((server) => server.name === name)
  if (found) return found.id
  const { command, args, cwd, url } = useSessions.getState().list?.find(({ path }) => path === session)?.server ?? {}
  const server = recordedServer({ name, command, args, cwd, url })
  const [added] = server ? await call('servers.add', [{ server }]) : []
  if (!added)
    throw new UserError(`No saved server is named "${name}". Add one under that name, and this call can be sent to it.`)
  await loadServers()
  toast('info', `Added ${name} as the session describes it, without its secrets. Check it, then connect.`)
  return added.id
}

async function sentIn(row: ViewRow): Promise<string> {
  const { sent } = await call('traffic.detail', row)
  if (sent === undefined) throw new UserError('This frame is too large to edit.')
  return sent
}

const canResend = ({ from, kind, method }: ViewRow): boolean =>
  from === 'client' && kind !== 'http' && !method.startsWith(APP_ROWS)
const hasForm = (row: ViewRow): boolean =>
  canResend(row) && /^(?:tools\/call|prompts\/get|resources\/read)$/.test(row.method)

async function openInForm(row: ViewRow): Promise<void> {
  const form = formFor(await serverFor(row), await sentIn(row))
  if (form) openSubject(...form)
  else await editAndResend(row)
}

async function editAndResend(row: ViewRow): Promise<void> {
  const serverId = await serverFor(row)
  const sent = await sentIn(row)
  openSubject(rawSubject(serverId), prettyIfJson(sent))
}

const savedIdOf = (row: ViewRow): string | undefined =>
  useServers.getState().saved?.find(({ name }) => name === row.server)?.id

async function addRowToScenario(row: ViewRow): Promise<void> {
  const sent = await sentIn(row)
  const serverId = savedIdOf(row)
  const outcome = row.state === 'error' || row.state === 'tool-error' ? row.state : undefined
  addToScenario({ method: row.method, params: member(sent, 'params'), serverId, outcome })
}

/** A row that is one of several selected ones stands for them all. */
function scenarioItem(row: ViewRow): MenuItem {
  const { selected, marked } = useTraffic.getState()
  const rows = selected?.session === row.session ? [...new Set([selected.index, ...marked])] : []
  if (rows.length > 1 && rows.includes(row.index))
    return {
      label: 'Add the selected calls to a scenario…',
      run: () => addRowsToScenario({ session: row.session, rows, serverId: savedIdOf(row) }),
    }
  return canResend(row) && row.kind === 'request' && { label: 'Add to a scenario…', run: () => addRowToScenario(row) }
}

function breakOn({ session, server, from }: ViewRow, filter: string): Promise<void> {
  const connection = Object.values(useServers.getState().states).find((state) => state?.session === session)
  const saved = connection && { id: connection.serverId }
  const side = from === 'client' ? 'client' : 'server'
  return addBreakpoint({ action: 'hold', isOn: true, filter, from: side, server, saved })
}

export function rowMenu(row: ViewRow): MenuItem[] {
  const method = `method:${quoteValue(row.method)}`
  const tool = row.tool !== undefined && `tool:${quoteValue(row.tool)}`
  return [
    { label: `Show only ${method}`, run: () => addToFilter(method) },
    { label: `Hide ${method}`, run: () => addToFilter(`-${method}`) },
    tool && { label: `Show only ${tool}`, run: () => addToFilter(tool) },
    hasForm(row) && { label: 'Open in form', run: () => openInForm(row) },
    scenarioItem(row),
    canResend(row) && { label: 'Edit and resend', run: () => editAndResend(row) },
    (row.kind === 'request' || row.kind === 'notification') && {
      label: `Break on ${tool || method}`,
      run: () => breakOn(row, tool || method),
    },
    { label: 'Copy summary', run: () => copy(`${row.method} ${row.summary}`) },
    { label: 'Export the selected rows…', run: () => exportSession(row.session, 'selected') },
  ]
}

/** The buttons above a row's detail. */
export function RowActions({ row }: { row: ViewRow }): ReactNode {
  // The menu depends on which other rows are selected.
  useTraffic(({ marked }) => marked)
  return (
    <>
      {hasForm(row) && (
        <Button look="quiet" aria-label="Open in form" onClick={() => openInForm(row)}>
          <span className="roomy">Open in form</span>
          <span className="cramped">Form</span>
        </Button>
      )}
      {canResend(row) && (
        <Button look="quiet" aria-label="Edit and resend" onClick={() => editAndResend(row)}>
          <span>
            Edit<span className="roomy"> and resend</span>
          </span>
        </Button>
      )}
      <Menu look="dots" label="Row actions" items={rowMenu(row)} />
    </>
  )
}
