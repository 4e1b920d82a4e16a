import { vi } from 'vitest'
import { Workspace } from '@main/workspace/workspace'
import { fixture, nodeServer } from '../../support'
import { test as withBox } from '../box'
import { record } from '../replay/record'

export const LISTS = ['tools/list', 'resources/list', 'resources/templates/list', 'prompts/list']
export const CALLS = ['tools/call', 'resources/read', 'prompts/get']

/** With a way and a method, the server breaks its answer to that method. */
export const tides = (...broken) => ({
  ...nodeServer('tides', fixture('breakable-server.mjs'), ...broken),
  protocol: '2025-11-25',
})

export const SCENARIO = `wirescope: 1
steps:
  - list: tools
  - list: resources
  - list: templates
  - list: prompts
  - call: tide
    args: { harbour: Bergen }
  - read: tides://harbours
  - prompt: plan
`

export function recordTides(box, name, server) {
  return record(box, name, server, async ({ send, call }) => {
    for (const method of LISTS) await send(method)
    await call('tide', { harbour: 'Bergen' })
    await send('resources/read', { uri: 'tides://harbours' })
    await send('prompts/get', { name: 'plan', arguments: {} })
  })
}

/** The engine runs in the test's own process, with the sandbox's data folder. */
export const test = withBox.extend({
  home: [
    async ({ box }, use) => {
      for (const name of ['WIRESCOPE_HOME', 'DBUS_SESSION_BUS_ADDRESS']) vi.stubEnv(name, box.env[name])
      await use(box.home)
      vi.unstubAllEnvs()
    },
    { auto: true },
  ],
  workspace: async ({ home: _home }, use) => {
    const workspace = new Workspace({ emit: () => {}, browse: async () => {} })
    await use(workspace)
    await workspace.close()
  },
})
