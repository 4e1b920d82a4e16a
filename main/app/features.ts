/** Every feature of the main process. */
import { adoptLoginShell } from '../transport/launch'
import { serveAgent } from './handlers/agent'
import { serveChecks } from './handlers/checks'
import { closeConnections, serveConnections } from './handlers/connections'
import { giveFiles, serveFiles } from './handlers/files'
import { closeGateway, serveHub } from './handlers/hub'
import { serveLongWork } from './handlers/long-work'
import { closeMocks, serveMocks } from './handlers/mocks'
import { serveReader } from './handlers/reader'
import { serveReplay, stopRuns } from './handlers/replay'
import { serveServers } from './handlers/servers'
import { serveSessions } from './handlers/sessions'
import { serveSettings } from './handlers/settings'
import { serveTaps } from './handlers/taps'
import { setMenu } from './menu'

export { giveFiles }

export function startFeatures(): void {
  for (const serve of [
    serveServers,
    serveConnections,
    serveReader,
    serveSessions,
    serveReplay,
    serveMocks,
    serveTaps,
    serveChecks,
    serveSettings,
    serveHub,
    serveAgent,
    serveFiles,
    serveLongWork,
  ])
    serve()
  setMenu()
  adoptLoginShell()
}

export const stopFeatures = (): Promise<unknown> =>
  Promise.allSettled([closeConnections(), stopRuns(), closeMocks(), closeGateway()])
