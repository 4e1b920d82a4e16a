/** What is compared outside the steps: what the server says of itself, and whether it still keeps to the protocol. */
import type { Finding } from '@shared/checks'
import type { Difference } from '@shared/diff/diff'
import { printPath } from '@shared/diff/path'
import type { Period } from '@shared/diff/times'
import { countOf } from '@shared/format'
import { type JsonText, member, stringAt } from '@shared/json/text'
import { asObject, type JsonObject, parseJson } from '@shared/json/value'
import { serverInfoIn } from '@shared/meta'
import { CONNECTION_STEP, type StepResult } from '@shared/replay'
import type { Details } from '../run/conclude'
import type { SessionSteps, Step } from '../session/step'
import { type Comparer, orFailed } from './compare'

const MOST_NAMED = 10

/** Every revision declares these capabilities in the same way. */
const LASTING_CAPABILITIES = ['tools', 'resources', 'prompts']

/** The handshake as a step. Rules reach it as `"method": "initialize"`, in every revision. */
export const CONNECTION: Step = {
  number: CONNECTION_STEP,
  method: 'initialize',
  params: undefined,
  name: undefined,
  sent: { order: 0, t: 0 },
  asks: [],
}

/** What was seen of a server outside the steps, in a run or in a second session. */
export interface SeenConnection extends Pick<SessionSteps, 'greeting' | 'revision'> {
  /** The errors that the checks find more often than in the baseline. */
  newErrors: Finding[]
  period?: Period
}

export function handshakeOf(greeting: JsonText | undefined, isSameRevision: boolean): JsonObject {
  const declared = asObject(parseJson(member(greeting, 'capabilities') ?? '{}'))
  const lasting = LASTING_CAPABILITIES.filter((name) => declared.has(name)).map((name) => [name, new Map()] as const)
  const handshake: JsonObject = new Map([['capabilities', isSameRevision ? declared : new Map(lasting)]])
  const instructions = member(greeting, 'instructions')
  if (instructions !== undefined) handshake.set('instructions', parseJson(instructions))
  return new Map(greeting === undefined ? [] : [['handshake', handshake]])
}

/** After a gain of a capability, a host can do all that it could before. */
const isGain = ({ path, before, after }: Difference): boolean =>
  path[1] === 'capabilities' && (before === undefined || before === false) && after !== null

function identityIn(greeting: JsonText | undefined): string {
  const info = serverInfoIn(greeting)
  return [stringAt(info, 'name'), stringAt(info, 'version')].filter(Boolean).join(' ').slice(0, 200)
}

export function judgeConnection(comparer: Comparer, now: SeenConnection): { result: StepResult; remarks: string[] } {
  const { greeting, revision } = comparer.recording
  const hasBoth = greeting !== undefined && now.greeting !== undefined
  const remarks = hasBoth ? [] : ['The handshake was not compared, because a session has none.']
  const was = identityIn(greeting)
  const is = identityIn(now.greeting)
  if (was && is && was !== is) remarks.push(`The server was "${was}", and is now "${is}".`)
  if (hasBoth && revision !== now.revision)
    remarks.push(
      `The revision was ${revision}, and is now ${now.revision}. Of the capabilities, only ${LASTING_CAPABILITIES.join(', ')} were compared.`,
    )

  const judgement = orFailed(() => {
    const before = handshakeOf(hasBoth ? greeting : undefined, revision === now.revision)
    const after = handshakeOf(hasBoth ? now.greeting : undefined, revision === now.revision)
    if (now.newErrors.length > 0) {
      before.set('findings', new Map())
      // A check is shown with its first finding.
      after.set('findings', new Map(now.newErrors.toReversed().map(({ rule, message }) => [rule, message])))
    }
    const isRedacted = /\*{3}/.test(`${greeting}${now.greeting}`)
    const comparison = comparer.compare(CONNECTION, before, after, now.period, isRedacted)
    for (const gain of comparison.differences.filter(isGain))
      if (gain.after) remarks.push(`The server has gained ${printPath(gain.path)}.`)
    const differences = comparison.differences.filter((difference) => !isGain(difference))
    return comparer.conclude(CONNECTION, { ...comparison, differences })
  })
  const title = hasBoth ? undefined : 'protocol'
  return { result: { step: CONNECTION_STEP, method: CONNECTION.method, title, ...judgement }, remarks }
}

function remarksOnBreakpoints({ steps, withheldCalls }: SessionSteps): string[] {
  const changed = steps.filter(({ madeAnswer, answer }) => madeAnswer && answer).map(({ number }) => number)
  const named = changed.length > MOST_NAMED ? countOf(changed.length, 'step') : `step ${changed.join(', ')}`
  const remarks = []
  if (changed.length > 0)
    remarks.push(`A breakpoint changed the answer of ${named} in the session. The server's own answer is expected.`)
  if (withheldCalls > 0)
    remarks.push(`Left out: ${countOf(withheldCalls, 'call')} that a breakpoint kept from the server in the session.`)
  return remarks
}

/** What a comparer has to add to a report, once it has judged every step. */
export function detailsOf(comparer: Comparer, seen: SeenConnection, moreRemarks: string[]): Details {
  const { result, remarks } = judgeConnection(comparer, seen)
  remarks.unshift(...(comparer.limit?.remarks ?? []))
  remarks.push(...remarksOnBreakpoints(comparer.recording), ...moreRemarks)
  const revisions = { recorded: comparer.recording.revision, replayed: seen.revision }
  return { connection: result, remarks, revisions, mappings: comparer.links.mappings, rules: comparer.uses }
}
