import { existsSync } from 'node:fs'
import { z } from 'zod'
import { checkPath } from '@shared/diff/path'
import { UserError } from '@shared/errors'
import { compileFilter } from '@shared/filter/compile'
import { syntaxProblem } from '@shared/form/draft'
import { type InterceptRule, MAX_DELAY_MS } from '@shared/intercept'
import { listServers, serverById } from '../../config/servers'
import { dataPath } from '../../paths'
import { handle } from '../ipc'
import { switchboard } from '../switchboard'

const text = z.string()
const common = {
  isOn: z.boolean(),
  filter: text,
  from: z.enum(['client', 'server', 'either']),
  server: text.optional(),
}
const rule = z.discriminatedUnion('action', [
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

function check(given: InterceptRule): void {
  compileFilter(given.filter)
  if (given.action !== 'replace') return
  checkPath(given.path)
  const problem = syntaxProblem(given.value)
  if (problem) throw new UserError(`The new value: ${problem} Put a text in double quotes.`)
}

const hostConfig = (): Promise<typeof import('../../tap/host-config')> => import('../../tap/host-config')

export function serveTaps(): void {
  try {
    switchboard.listen()
  } catch (error) {
    console.error('Taps cannot reach this window:', error)
  }
  if (existsSync(dataPath('bin')))
    hostConfig()
      .then(({ writeLauncher }) => writeLauncher())
      .catch(console.error)

  handle('taps.state', [], () => switchboard.state)
  handle('taps.setRules', [z.array(rule)], (rules) => (rules.forEach(check), switchboard.setRules(rules)))
  handle('taps.decide', [z.int(), decision], (id, decided) => switchboard.decide(id, decided))
  handle('taps.plan', [text], async (id) => (await hostConfig()).planTap(serverById(await listServers(), id)))
  handle('taps.apply', [text, text], async (id, shown) =>
    (await hostConfig()).applyTap(serverById(await listServers(), id), shown),
  )
}
