import { z } from 'zod'
import type { Workspace } from '../../workspace/workspace'
import { handle } from '../ipc'

export function serveGateway(workspace: Workspace): void {
  const { gateway } = workspace
  handle('overview.figures', [], () => workspace.figures())
  handle('hub.search', [z.string()], (query) => workspace.searchTools(query))
  handle('gateway.state', [], () => gateway.state)
  handle('gateway.switch', [z.boolean()], (isOn) => (isOn ? gateway.start() : gateway.stop()))
  handle('gateway.costs', [], () => gateway.costs())
  handle('gateway.addClient', [z.string().min(1)], (name) => gateway.addClient(name))
}
