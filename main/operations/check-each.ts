/** Checking every server of a config file, or of a log that several servers share. */
import { z } from 'zod'
import type { CheckResult, CheckResults } from '@shared/checks'
import { UserError } from '@shared/errors'
import type { Server } from '@shared/server'
import { combine, presentVerdict, type Verdict, verdictOf } from '@shared/verdict'
import { serversIn } from '../config/find-server'
import { check, questionFields } from './check'
import type { CheckHooks } from './check-visit'
import type { Context } from './context'
import { operation, parseInput } from './operation'
import { targetOptionFields } from './target'

export interface EachHooks extends CheckHooks {
  /** Puts the user's flags on each server. */
  adjust?(server: Server): Server
}

/** Each sentence of a server's verdict names the server. */
function named({ server, verdict }: CheckResult): Verdict {
  const name = (text: string): string => `${server}: ${text}`
  const { status, reason, examined, failures, unexamined, remarks } = verdict
  return {
    status,
    reason: reason && name(reason),
    examined: examined.map(name),
    failures: failures.map(name),
    unexamined: unexamined.map(name),
    remarks: remarks.map(name),
  }
}

export const checkEach = operation({
  name: 'checkEach',
  summary: 'Check every server of a config file, or every session of a list.',
  input: z.strictObject({
    config: z.string().optional().describe('A host’s config file.'),
    sessions: z.array(z.string()).default([]).describe('Sessions, in place of a config.'),
    ...questionFields,
    ...targetOptionFields,
  }),
  async run(input, context: Context & EachHooks): Promise<CheckResults> {
    const { config, sessions, mute, hosts, failOn, ...options } = input
    const { adjust = (server) => server } = context
    const skipped: string[] = []
    const all = config === undefined ? [] : await serversIn(config, (message) => skipped.push(message))
    if (all.length + sessions.length === 0) throw new UserError([`${config} has no server.`, ...skipped].join(' '))
    const disabled = all.filter((server) => server.disabled).map(({ name }) => name)
    const subjects = [
      ...all
        .filter((server) => !server.disabled)
        .map((server) => ({ target: { ...options, definition: adjust(server) } })),
      ...sessions.map((session) => ({ session })),
    ]
    // One at a time, since two servers may want the same port, or a question put to the user.
    const servers: CheckResult[] = []
    for (const subject of subjects) {
      const asked = await parseInput(check.input, { ...subject, mute, hosts, failOn })
      servers.push(await check.run(asked, { ...context, reportsUnreachable: true }))
    }
    const remarks = disabled.map((name) => `${name} is disabled, and was not started.`)
    const parts = servers.map(named)
    if (skipped.length > 0 || parts.length === 0) parts.push(verdictOf({ unexamined: skipped }))
    const whole = combine(parts)
    const verdict = { ...whole, remarks: [...remarks, ...whole.remarks] }
    return {
      passed: presentVerdict(verdict).passed,
      verdict,
      config,
      servers,
      disabled,
      skipped,
      findings: servers.flatMap(({ server, findings }) => findings.map((finding) => ({ server, ...finding }))),
      trials: servers.flatMap(({ server, trials }) => trials.map((trial) => ({ server, ...trial }))),
    }
  },
})
