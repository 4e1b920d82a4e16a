/** What a saved session has for an app that is played back. */
import { appUriOf } from '@shared/apps'
import { UserError } from '@shared/errors'
import { type JsonText, member, stringAt, withMembers } from '@shared/json/text'
import { stepTitle } from '@shared/replay-words'
import { callKey } from '../../protocol/call-key'
import { nameOf } from '../../protocol/params'
import { errorReply, type Reply } from '../../protocol/reply'
import { listedIn, type SessionSteps } from '../../session/step'

export interface RecordedApp {
  tool: JsonText
  tools: Map<string | undefined, JsonText>
  listed: JsonText | undefined
  params: JsonText | undefined
  answer: Reply
}

export const toolsOf = ({ steps }: SessionSteps): RecordedApp['tools'] =>
  new Map(listedIn(steps, 'tools').map((tool) => [stringAt(tool, 'name'), tool]))

export function recordedApp(recording: SessionSteps, number: number): RecordedApp {
  const tools = toolsOf(recording)
  const step = recording.steps[number - 1]
  const tool = tools.get(step?.name)
  if (!step || !tool) throw new UserError(`Step ${number} is no call of a tool with an app.`)
  const listed = listedIn(recording.steps, 'resources').find((item) => stringAt(item, 'uri') === appUriOf(tool))
  const answer = step.answer ?? errorReply(-32603, 'The session has no answer to this call.')
  return { tool, tools, listed, params: step.params, answer }
}

/** An app's own `_meta`, such as a new progress token for each call, is no part of what it asks. */
export const askedKey = (method: string, params: JsonText | undefined): string =>
  callKey(method, withMembers(params ?? '{}', { _meta: undefined }))

/** Repeats are answered in the order in which they followed the step, and then with the last answer. */
export function recordedAnswer(
  { steps }: SessionSteps,
  after: number,
  method: string,
  params: JsonText | undefined,
  count: number,
): Reply {
  const key = askedKey(method, params)
  const name = nameOf(method, params)
  const same = steps.filter(
    (step) => step.answer && step.method === method && step.name === name && askedKey(method, step.params) === key,
  )
  const step = same.filter(({ number }) => number > after)[count] ?? same.at(-1)
  const asked = `${stepTitle({ method, name })} ${(member(params, 'arguments') ?? '').slice(0, 500)}`.trim()
  return step?.answer ?? errorReply(-32603, `The session has no answer to ${asked}.`)
}
