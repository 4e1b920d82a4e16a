import { existsSync } from 'node:fs'
import { z } from 'zod'
import { checkPath } from '@shared/diff/jsonpath'
import { UserError } from '@shared/errors'
import { compileFilter } from '@shared/filter/compile'
import { syntaxProblem } from '@shared/form/draft'
import { type Breakpoint, MAX_DELAY_MS } from '@shared/intercept'
import { listServers } from '../../config/servers'
import { dataPath } from '../../util/paths'
import type { Workspace } from '../../workspace/workspace'
import { handle } from '../ipc'
import { saved } from './servers'

const text = z.string()
const common = {
  isOn: z.boolean(),
  filter: text,
  from: z.enum(['client', 'server', 'either']),
  server: text.optional(),
  saved: z.object({ id: text }).optional(),
}
const breakpoint = z.discriminatedUnion('action', [
  z.object({ ...common, action: z.enum(['hold', 'drop', 'cut']) }),
  z.object({
    ...common,
    action: z.literal('delay'),
    ms: z.number('Give the delay in milliseconds.').min(0).max(MAX_DELAY_MS),
  }),
  z.object({ ...common, action: z.literal('error'), code: z.int('An error code is a whole number.'), message: text }),
  z.object({ ...common, action: z.literal('replace'), path: text, value: text }),
])
const decision = z.union([
  z.object({ verb: z.literal('continue'), text: text.optional() }),
  z.object({ verb: z.literal('drop') }),
  z.object({ verb: z.literal('answer'), text }),
])

function check(given: Breakpoint): void {
  compileFilter(given.filter)
  if (given.action !== 'replace') return
  checkPath(given.path)
  const problem = syntaxProblem(given.value)
  if (problem) throw new UserError(`The new value: ${problem} Put a text in double quotes.`)
}

const hostConfig = (): Promise<typeof import('../../tap/config')> => import('../../tap/config')

export function serveTaps({ taps }: Workspace): void {
  handle('taps.state', [], () => taps.state)
  handle('taps.setBreakpoints', [z.array(breakpoint)], (breakpoints) => {
    breakpoints.forEach(check)
    return taps.setBreakpoints(breakpoints)
  })
  handle('taps.decide', [z.int(), decision], (id, decided) => taps.breakpoints.decide(id, decided))
  handle('taps.tapped', [], async () => {
    // No config is tapped before the launcher is written, and the readers of configs take long to load.
    const imported = existsSync(dataPath('bin')) ? (await listServers()).filter(({ source }) => source) : []
    const tapped = await Promise.all(imported.map(async (server) => (await hostConfig()).isTapped(server)))
    return imported.filter((_server, at) => tapped[at]).map(({ id }) => id)
  })
  handle('taps.plan', [text], async (id) => (await hostConfig()).planTap(await saved(id)))
  handle('taps.apply', [text, text], async (id, shown) => (await hostConfig()).applyTap(await saved(id), shown))
}
