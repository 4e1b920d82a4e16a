import { once } from 'node:events'
import { UserError } from '@shared/errors'
import type { GatewayState, UpstreamState } from '@shared/hub'
import { withHelperAllowed } from '@shared/import'
import { printJson } from '@shared/json/value'
import type { Settings } from '@shared/settings'
import { serversIn } from '../config/find-server'
import { syntaxOf } from '../config/import'
import { field } from '../config/import/fields'
import { parseConfig } from '../config/import/syntax'
import { gatewaySchema, healthSchema, readSettings } from '../config/settings'
import { chosenServers, Gateway, newToken } from '../gateway/gateway'
import { serveOnStdio } from '../server/stdio'
import { mistakesIn } from '../util/mistakes'
import { readTextFile } from '../util/text-file'
import { EXIT, type ExitCode, interruption, say } from './output'
import { askerOf } from './target'

interface Options {
  config?: string
  server?: string[]
  client?: string[]
  search?: boolean
  allowHeadersHelper?: boolean
  port?: number
}

/** A config file's own "gateway" member, or with no file, what the window has saved. */
async function settingsOf(config: string | undefined): Promise<Pick<Settings, 'gateway' | 'health'>> {
  if (config === undefined) return readSettings()
  const text = await readTextFile(config)
  const syntax = syntaxOf(text, config)
  const given: unknown = JSON.parse(
    printJson(
      (syntax &&
        field(
          parseConfig(text, syntax, () => {}),
          'gateway',
        )) ??
        new Map(),
    ),
  )
  const { data, error } = gatewaySchema.extend({ health: healthSchema.strict().prefault({}) }).safeParse(given)
  if (!data) throw new UserError(`"gateway" in ${config} has a mistake:\n${mistakesIn(error)}`)
  return { gateway: data, health: data.health }
}

function reporter(): (state: GatewayState) => void {
  const said = new WeakMap<UpstreamState, string>()
  return ({ upstreams }) => {
    for (const upstream of upstreams.filter(({ phase }) => phase !== 'connecting')) {
      const { client, server, phase, isBreakerOpen, problem } = upstream
      const words =
        `${server}, for ${client}: ${phase}${isBreakerOpen ? ', breaker open' : ''}. ${problem ?? ''}`.trim()
      if (said.get(upstream) !== words) say(words)
      said.set(upstream, words)
    }
  }
}

export async function gateway({
  config,
  server: names,
  client = [],
  search,
  port,
  allowHeadersHelper,
}: Options): Promise<ExitCode> {
  const [all, { gateway: settings, health }] = [await serversIn(config, say), await settingsOf(config)]
  settings.search ||= search === true
  if (names) settings.servers = Object.fromEntries(names.map((name) => [name, settings.servers[name] ?? {}]))
  const served = new Gateway(
    {
      servers: chosenServers(allowHeadersHelper ? all.map(withHelperAllowed) : all, settings),
      settings,
      health,
      ask: askerOf({}, false),
    },
    reporter(),
  )
  const stop = interruption()
  if (port === undefined) {
    stop.addEventListener('abort', () => process.stdin.destroy())
    await serveOnStdio((link) => served.serve(link, client[0] ?? 'stdio'))
  } else {
    const hasNone = client.length + Object.keys(settings.clients).length === 0
    for (const name of hasNone ? ['default'] : client) {
      settings.clients[name] = { callsPerMinute: settings.clients[name]?.callsPerMinute, token: newToken() }
      say(`The token of ${name}, for this run: ${settings.clients[name].token}`)
    }
    say(`The gateway is at ${await served.listen(port)}`)
    await once(stop, 'abort')
  }
  await served.close()
  return EXIT.fine
}
