import { existsSync } from 'node:fs'
import { vi } from 'vitest'
import { runScenario } from '@main/api'
import { fixture, linesOf } from '../../support'
import { test as withBox } from '../box'

export const TICKETS = fixture('ticket-server.mjs')

/** `run` writes a scenario and runs it in this process. `calls` is what the server itself says that it got. */
export const test = withBox.extend({
  dataFolder: [
    async ({ box }, use) => {
      box.env.CALLS = box.path('calls.txt')
      for (const name of ['WIRESCOPE_HOME', 'DBUS_SESSION_BUS_ADDRESS']) vi.stubEnv(name, box.env[name])
      await use(box.home)
      vi.unstubAllEnvs()
    },
    { auto: true },
  ],
  calls: ({ box }, use) => use(() => (existsSync(box.env.CALLS) ? linesOf(box.env.CALLS) : [])),
  run: ({ box }, use) => {
    const tickets = {
      command: process.execPath,
      args: [TICKETS],
      env: { ...process.env, CALLS: box.path('calls.txt') },
    }
    return use((text, options, target = tickets) => runScenario(box.write('a.wirescope.yaml', text), target, options))
  },
})

export const verdictsOf = ({ steps }) => steps.map(({ verdict }) => verdict)
