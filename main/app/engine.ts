/** The engine's process: one workspace, which pages reach through their ports. */
import { type MessagePortMain, net } from 'electron'
import { Rpc, type RpcMessage, valueOf } from '@shared/ipc/rpc'
import { adoptLoginShell } from '../transport/launch'
import { Workspace } from '../workspace/workspace'
import { serveAgent } from './handlers/agent'
import { appFramesOf, serveApps } from './handlers/apps'
import { serveAudit } from './handlers/audit'
import { serveChecks } from './handlers/checks'
import { serveLogs } from './handlers/logs'
import { serveConnections } from './handlers/connections'
import type { AskDesktop } from './handlers/desktop-link'
import { serveExtensions } from './handlers/extensions'
import { serveGateway } from './handlers/gateway'
import { serveMocks } from './handlers/mocks'
import { serveReplay } from './handlers/replay'
import { serveScenarios } from './handlers/scenarios'
import { serveServers } from './handlers/servers'
import { serveSessions } from './handlers/sessions'
import { serveSettings } from './handlers/settings'
import { serveTaps } from './handlers/taps'
import { serveViewer } from './handlers/viewer'
import { dispatch } from './ipc'

// Node ignores this signal, so that a write past `ulimit -f` fails like any other. Electron's process would die of it.
process.on('SIGXFSZ', () => {})

// Our own scripts are run by the app's executable, and on macOS this process has another.
process.execPath = process.argv[2] ?? process.execPath
// One fault must not end every connection.
process.on('unhandledRejection', console.error)

const pages = new Set<Rpc>()
const main = new Rpc((message) => process.parentPort.postMessage(message), { call: () => workspace.close() })
const askDesktop: AskDesktop = async (name, ...args) => valueOf<never>(await main.call(name, args))

const workspace = new Workspace({
  emit: (name, payload) => pages.forEach((page) => page.emit(name, payload)),
  browse: (url) => askDesktop('browse', url),
  // Electron's own network stack knows the system's proxy and roots.
  fetch: (address, init) => net.fetch(String(address), init),
  apps: appFramesOf(askDesktop),
})

for (const serve of [
  serveServers,
  serveConnections,
  serveViewer,
  serveSessions,
  serveReplay,
  serveScenarios,
  serveMocks,
  serveTaps,
  serveChecks,
  serveLogs,
  serveSettings,
  serveGateway,
  serveAudit,
  serveAgent,
  serveApps,
  serveExtensions,
])
  serve(workspace, askDesktop)

function servePage(port: MessagePortMain): void {
  const page = new Rpc((message) => port.postMessage(message), { call: dispatch })
  pages.add(page)
  port
    .on('message', ({ data }) => page.receive(data as RpcMessage))
    .on('close', () => pages.delete(page))
    .start()
}

process.parentPort.on('message', ({ data, ports: [port] }) =>
  port ? servePage(port) : main.receive(data as RpcMessage),
)
adoptLoginShell()
void workspace.start()
