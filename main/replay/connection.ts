/** What is compared outside the steps: what the server says of itself, and whether it still keeps to the protocol. */
import type { Difference } from '@shared/diff/diff'
import { printPath } from '@shared/diff/path'
import type { Period } from '@shared/diff/times'
import { type JsonText, member, stringAt } from '@shared/json/text'
import { asObject, type Json, type JsonObject, parseJson } from '@shared/json/value'
import { serverInfoIn } from '@shared/meta'
import { CONNECTION_STEP, type Report, type StepResult } from '@shared/replay'
import type { Details } from '../run/conclude'
import type { SessionSteps, Step } from '../session/step'
import { type Comparer, orFailed } from './compare'
import type { Errors } from './errors'

/** Every revision declares these in the same way. */
const LASTING_CAPABILITIES = ['tools', 'resources', 'prompts']

/** Rules reach it as `"method": "initialize"`, in every revision. */
export const CONNECTION: Step = {
  number: CONNECTION_STEP,
  method: 'initialize',
  params: undefined,
  name: undefined,
  sent: { order: 0, t: 0 },
  asks: [],
}

export interface Conduct extends Pick<SessionSteps, 'greeting' | 'revision'> {
  /** Those that the session has fewer of. */
  newErrors: Errors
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

/** A host can do all that it could before. */
const isGain = ({ path, before, after }: Difference): boolean =>
  path[1] === 'capabilities' && (before === undefined || before === false) && after !== null

function identityIn(greeting: JsonText | undefined): string {
  const info = serverInfoIn(greeting)
  return [stringAt(info, 'name'), stringAt(info, 'version')].filter(Boolean).join(' ').slice(0, 200)
}

export function judgeConnection(comparer: Comparer, now: Conduct): { result: StepResult; remarks: string[] } {
  const { greeting, revision } = comparer.recording
  const hasBoth = greeting !== undefined && now.greeting !== undefined
  const remarks = hasBoth ? [] : ['The handshake was not compared, because a session has none.']
  const [was, is] = [identityIn(greeting), identityIn(now.greeting)]
  if (was && is && was !== is) remarks.push(`The server was "${was}", and is now "${is}".`)
  if (hasBoth && revision !== now.revision)
    remarks.push(
      `The revision was ${revision}, and is now ${now.revision}. Of the capabilities, only ${LASTING_CAPABILITIES.join(', ')} were compared.`,
    )

  const judgement = orFailed(() => {
    const documentOf = (given: JsonText | undefined, errors: Errors): JsonObject => {
      const document = handshakeOf(hasBoth ? given : undefined, revision === now.revision)
      const findings = Array.from(errors, ([name, { message }]): [string, Json] => [name, message])
      return now.newErrors.size > 0 ? document.set('findings', new Map(findings)) : document
    }
    const documents: [JsonObject, JsonObject] = [
      documentOf(greeting, new Map()),
      documentOf(now.greeting, now.newErrors),
    ]
    const comparison = comparer.compare(CONNECTION, documents, now.period, /\*{3}/.test(`${greeting}${now.greeting}`))
    for (const { path, after } of comparison.differences.filter(isGain))
      if (after) remarks.push(`The server has gained ${printPath(path)}.`)
    return comparer.conclude(CONNECTION, {
      ...comparison,
      differences: comparison.differences.filter((difference) => !isGain(difference)),
    })
  })
  const title = hasBoth ? undefined : 'protocol'
  return { result: { step: CONNECTION_STEP, method: CONNECTION.method, title, ...judgement }, remarks }
}

/** What a comparer has to add to a report, once it has judged every step. */
export function detailsOf(comparer: Comparer, conduct: Conduct): Details & Pick<Report, 'remarks'> {
  const { result, remarks } = judgeConnection(comparer, conduct)
  const revisions = { recorded: comparer.recording.revision, replayed: conduct.revision }
  return { connection: result, remarks, revisions, mappings: comparer.links.mappings, rules: comparer.uses }
}
