import { once } from 'node:events'
import { UserError } from '@shared/errors'
import type { GatewayState, UpstreamState } from '@shared/hub'
import { withHelperAllowed } from '@shared/import'
import { printJson } from '@shared/json/value'
import { gatewaySchema, healthSchema, type Settings } from '@shared/settings'
import { serversIn } from '../config/find-server'
import { syntaxOf } from '../config/import'
import { field } from '../config/import/fields'
import { parseConfig } from '../config/import/syntax'
import { readSettings } from '../config/settings'
import { Gateway, newToken } from '../gateway/gateway'
import { chosenServers } from '../gateway/plan'
import { serveOnStdio } from '../server/stdio'
import { AppLink } from '../tap/app-link'
import { untilHostDies } from '../tap/host'
import { mistakesIn } from '../util/mistakes'
import { readTextFile } from '../util/text-file'
import { type OtlpOptions, sendingSpans } from './otlp'
import { EXIT, type ExitCode, interruption, requireRecorded, say } from './output'
import { askerOf } from './target'

interface Options extends OtlpOptions {
  config?: string
  server?: string[]
  client?: string[]
  search?: boolean
  keepNames?: string[]
  allowHeadersHelper?: boolean
  port?: number
}

/** A config file's own "gateway" member, or with no file, what the window has saved. */
async function settingsOf(config: string | undefined): Promise<Pick<Settings, 'gateway' | 'health'>> {
  if (config === undefined) return readSettings()
  const text = await readTextFile(config)
  const syntax = syntaxOf(text, config)
  const parsed = syntax && parseConfig(text, syntax, () => {})
  const given: unknown = JSON.parse(printJson((parsed && field(parsed, 'gateway')) ?? new Map()))
  const { data, error } = gatewaySchema.extend({ health: healthSchema.strict().prefault({}) }).safeParse(given)
  if (!data) throw new UserError(`"gateway" in ${config} has a mistake:\n${mistakesIn(error)}`)
  return { gateway: data, health: data.health }
}

/** Says each change of a server's state, and each problem with the recording, once. */
function reporter(): (state: GatewayState) => void {
  const said = new WeakMap<UpstreamState, string>()
  let saidProblems = new Set<string>()
  return ({ upstreams, recordingProblems = [] }) => {
    for (const problem of recordingProblems) if (!saidProblems.has(problem)) say(`The audit lacks calls. ${problem}`)
    saidProblems = new Set(recordingProblems)
    for (const upstream of upstreams.filter(({ phase }) => phase !== 'connecting')) {
      const { client, server, phase, isBreakerOpen, problem } = upstream
      const words =
        `${server}, for ${client}: ${phase}${isBreakerOpen ? ', breaker open' : ''}. ${problem ?? ''}`.trim()
      if (said.get(upstream) !== words) say(words)
      said.set(upstream, words)
    }
  }
}

export const gateway = (options: Options): Promise<ExitCode> => sendingSpans(options, () => serve(options))

async function serve(options: Options): Promise<ExitCode> {
  const { config, server: names, client = [], search, keepNames = [], port, allowHeadersHelper } = options
  const all = await serversIn(config, say)
  const { gateway: settings, health } = await settingsOf(config)
  settings.search ||= search === true
  if (names) settings.servers = Object.fromEntries(names.map((name) => [name, settings.servers[name] ?? {}]))
  const servers = chosenServers(allowHeadersHelper ? all.map(withHelperAllowed) : all, settings)
  const offered = servers.map(({ name }) => name)
  for (const name of keepNames) {
    if (!offered.includes(name))
      throw new UserError(`--keep-names names "${name}", and the gateway offers ${offered.join(', ')}.`)
    settings.servers[name] = { ...settings.servers[name], keepNames: true }
  }
  const app = new AppLink()
  await app.start()
  const plan = {
    servers,
    breakpoints: app.breakpoints,
    settings,
    health,
    ask: askerOf({}, false),
    onSession: requireRecorded,
  }
  const served = new Gateway(plan, reporter())
  const stop = interruption()
  if (port === undefined) {
    await serveOnStdio((link) => served.serve(link, client[0] ?? 'stdio'), untilHostDies(stop))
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
