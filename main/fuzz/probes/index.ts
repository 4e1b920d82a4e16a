import { describeProbe, type ProbeName, type ProbeRequest, type ProbeResult } from '@shared/checks'
import { messageOf, UserError } from '@shared/errors'
import type { Watch } from '@shared/ipc/jobs'
import { asObject, parseJson, printJson } from '@shared/json/value'
import { describeOutcome } from '../../client/peer'
import { listedTool, type Tool, toolOf } from '../tool'
import { planArguments } from './arguments'
import { planPaths } from './paths'
import { ASIDE, call, found, isAccepted, inconclusive, type Plan, type Probing } from './probe'

const FOREIGN_ORIGIN = 'https://wirescope-probe.invalid'
const BURST = { calls: 40, atOnce: 10 }
const RATE_LIMIT = /rate.?limit|too many|quota|throttl/i

function planOrigin(probing: Probing): Plan {
  const { connection, signal } = probing
  if (connection.transport.kind === 'stdio') throw new UserError('The origin probe is for a server over HTTP.')
  const method = connection.isModern ? 'server/discover' : 'ping'
  const run: Plan['run'] = async () => {
    const headers = { Origin: FOREIGN_ORIGIN }
    const outcome = await connection.request(method, undefined, { signal, aside: ASIDE, headers })
    const { httpStatus = 0 } = outcome
    const answered = `The server answered a request from the origin ${FOREIGN_ORIGIN}.`
    if (httpStatus >= 200 && httpStatus < 300) return found(probing, 'foreign-origin', '', outcome.id, answered)
    if (httpStatus < 400 || httpStatus >= 500 || httpStatus === 429) return inconclusive(describeOutcome(outcome))
    return { outcome: 'passed', message: `It refused with HTTP ${httpStatus}.` }
  }
  return { probe: 'origin', lines: [`Send one ${method} with the header Origin: ${FOREIGN_ORIGIN}`], run }
}

function planBurst(probing: Probing, { name, control }: Tool): Plan {
  const run: Plan['run'] = async () => {
    for (let sent = BURST.atOnce; ; sent += BURST.atOnce) {
      const outcomes = await Promise.all(Array.from({ length: BURST.atOnce }, () => call(probing, name, control)))
      const refused = outcomes.filter((outcome) => !isAccepted(outcome))
      const words = refused.map((outcome) => (outcome.status === 'failed' ? outcome.message : outcome.json))
      const isLimited = refused.some(({ httpStatus }) => httpStatus === 429) || RATE_LIMIT.test(words.join())
      if (isLimited) return { outcome: 'passed', message: `It began to refuse within ${sent} calls.` }
      if (sent < BURST.calls && !refused.some(({ status }) => status === 'failed')) continue
      if (refused.length > 0) return inconclusive(`Its calls failed for another reason: ${words[0]?.slice(0, 200)}`)
      const message = `${name} took ${sent} calls in a burst, and refused none.`
      return found(probing, 'no-rate-limit', name, outcomes.at(-1)!.id, message)
    }
  }
  const line = `Call ${name} up to ${BURST.calls} times, ${BURST.atOnce} at once, with ${printJson(control).slice(0, 200)}`
  return { probe: 'burst', tool: name, lines: [line], run }
}

/** Sends nothing. The burst comes last, since a rate limit that it meets would blind the others. */
export function planProbes(probing: Probing): Plan[] {
  const listed = probing.connection.lists.items('tools')
  const { probes, tools, arguments: given } = probing.request
  if (tools.length === 0 && probes.some((probe) => probe !== 'origin'))
    throw new UserError('Pick the tools to probe. None is called unasked.')
  const targets = tools.map((name) => toolOf(listedTool(listed, name), asObject(parseJson(given ?? '{}'))))
  const each = (probe: ProbeName, plan: (probing: Probing, target: Tool) => Plan): Plan[] =>
    probes.includes(probe) ? targets.map((target) => plan(probing, target)) : []
  return [
    ...(probes.includes('origin') ? [planOrigin(probing)] : []),
    ...each('paths', planPaths),
    ...each('arguments', planArguments),
    ...each('burst', planBurst),
  ]
}

/** Stands for the probes that were asked for, when the server has failed before they could be planned. */
export const plansNotRun = ({ probes }: ProbeRequest): Plan[] =>
  probes.map((probe) => ({ probe, lines: [], run: async () => inconclusive('The tools could not be listed.') }))

/** Each outcome goes into the session, so that the file alone tells which probes ran, and which proved nothing. */
export async function runProbes(
  { connection, signal }: Probing,
  plans: Plan[],
  onProgress?: Watch['onProgress'],
): Promise<ProbeResult[]> {
  async function runOne({ run }: Plan): ReturnType<Plan['run']> {
    if (signal?.aborted) return inconclusive('It was stopped.')
    if (!connection.isOpen) return inconclusive('The server was gone by then.')
    return run().catch((error: unknown) => inconclusive(messageOf(error)))
  }

  const results: ProbeResult[] = []
  const release = connection.session.keepOpen()
  for (const plan of plans) {
    onProgress?.(results.length / plans.length)
    const { outcome, message } = await runOne(plan)
    connection.session.event({ event: 'probe', rule: outcome, subject: describeProbe(plan), id: 'null', message })
    results.push({ probe: plan.probe, tool: plan.tool, outcome, message })
  }
  release()
  return results
}
