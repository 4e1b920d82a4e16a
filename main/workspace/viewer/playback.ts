/** A session as steps, for the window to walk through with no server. */
import { stat } from 'node:fs/promises'
import { appUriOf } from '@shared/apps'
import { UserError } from '@shared/errors'
import type { Watch } from '@shared/ipc/jobs'
import type { StepDetail, StepList } from '@shared/ipc/viewer'
import { type JsonText, member, stringAt } from '@shared/json/text'
import { isFailure } from '@shared/outcome'
import { replyText } from '../../protocol/reply'
import { asideSteps, listedBy, listedIn, type SessionSteps } from '../../session/step'
import { readSteps } from '../../session/steps'
import { docOf } from './documents'
import { present } from './present'
import { toolsOf } from './recorded-app'

let last: { stamp: string; recording: Promise<SessionSteps> } | undefined

export async function stepsAt(path: string, watch?: Watch): Promise<SessionSteps> {
  const file = await stat(path).catch(() => undefined)
  const stamp = `${path} ${file?.ino} ${file?.size}`
  if (last?.stamp !== stamp) last = { stamp, recording: readSteps(path, watch) }
  const held = last
  return held.recording.catch((error: unknown) => {
    if (last === held) last = undefined
    throw error
  })
}

const isReadOnly = (tool: JsonText | undefined): boolean => member(tool, 'annotations', 'readOnlyHint') === 'true'

/** The specification takes a tool for destructive unless it says otherwise. */
const isHarmless = (tool: JsonText): boolean =>
  isReadOnly(tool) || member(tool, 'annotations', 'destructiveHint') === 'false'

export async function listSteps(path: string, watch: Watch): Promise<StepList> {
  const recording = await stepsAt(path, watch)
  const { header, revision, durationMs, problems, steps } = recording
  const tools = listedIn([...asideSteps(recording), ...recording.steps], 'tools')
  const harmless = new Map(tools.map((tool) => [stringAt(tool, 'name'), isHarmless(tool)]))
  const readOnly = new Map(tools.map((tool) => [stringAt(tool, 'name'), isReadOnly(tool)]))
  return {
    header,
    revision,
    durationMs,
    problems,
    steps: steps.map(({ number, method, name, sent, ended, outcome = 'ok', madeAnswer }) => ({
      number,
      method,
      name,
      sentAt: sent.t,
      endedAt: ended?.t,
      isError: isFailure(outcome),
      isAnswerMade: madeAnswer && true,
      mayDestroy: method === 'tools/call' && !harmless.get(name),
      mayChange: method === 'tools/call' && !readOnly.get(name),
    })),
  }
}

export async function stepDetail(path: string, number: number): Promise<StepDetail> {
  const recording = await stepsAt(path)
  const step = recording.steps[number - 1]
  if (!step) throw new UserError(`The session has no step ${number}.`)
  const { params, answer, tookMs } = step
  return {
    params: params === undefined ? undefined : docOf(params, true),
    answer: answer && { ...present('result' in answer ? 'result' : 'error', replyText(answer)), tookMs },
    isAnswerCut: step.isAnswerCut,
    appUri: step.method === 'tools/call' ? appUriOf(toolsOf(recording).get(step.name)) : undefined,
    tools: listedBy(step, 'tools')?.map((tool) => ({
      name: stringAt(tool, 'name') ?? '',
      description: stringAt(tool, 'description')?.slice(0, 500),
    })),
  }
}
