/** A recording as steps, for the window to walk through with no server. */
import { stat } from 'node:fs/promises'
import { UserError } from '@shared/errors'
import type { RecordingSummary, StepDetail } from '@shared/ipc/reader'
import { elements, type JsonText, member, stringAt } from '@shared/json/text'
import { readRecording } from '../replay/recording'
import { type Recording, replyText, type Step } from '../replay/step'
import { docOf } from './documents'
import { present } from './present'

let last: { stamp: string; recording: Promise<Recording> } | undefined

async function recordingAt(path: string): Promise<Recording> {
  const file = await stat(path).catch(() => undefined)
  const stamp = `${path} ${file?.ino} ${file?.size}`
  if (last?.stamp !== stamp) last = { stamp, recording: readRecording(path) }
  return last.recording
}

const toolsIn = ({ method, answer }: Step): JsonText[] | undefined =>
  method === 'tools/list' && answer && 'result' in answer ? elements(member(answer.result, 'tools')) : undefined

/** The specification takes a tool for destructive unless it says otherwise. */
const isHarmless = (tool: JsonText): boolean =>
  member(tool, 'annotations', 'readOnlyHint') === 'true' || member(tool, 'annotations', 'destructiveHint') === 'false'

export async function summarizeRecording(path: string): Promise<RecordingSummary> {
  const { header, revision, durationMs, problems, steps } = await recordingAt(path)
  const harmless = new Map(
    steps.flatMap((step) => toolsIn(step) ?? []).map((tool) => [stringAt(tool, 'name'), isHarmless(tool)]),
  )
  return {
    header,
    revision,
    durationMs,
    problems,
    steps: steps.map(({ number, method, name, sent, ended, answer }) => ({
      number,
      method,
      name,
      sentAt: sent.t,
      endedAt: ended?.t,
      isError:
        answer !== undefined &&
        ('error' in answer || (answer.result.includes('"isError"') && member(answer.result, 'isError') === 'true')),
      mayDestroy: method === 'tools/call' && !harmless.get(name),
    })),
  }
}

export async function stepDetail(path: string, number: number): Promise<StepDetail> {
  const step = (await recordingAt(path)).steps[number - 1]
  if (!step) throw new UserError(`The recording has no step ${number}.`)
  const { params, answer, tookMs } = step
  return {
    params: params === undefined ? undefined : docOf(params, true),
    answer: answer && { ...present('result' in answer ? 'result' : 'error', replyText(answer)), tookMs },
    tools: toolsIn(step)?.map((tool) => ({
      name: stringAt(tool, 'name') ?? '',
      description: stringAt(tool, 'description')?.slice(0, 500),
    })),
  }
}
