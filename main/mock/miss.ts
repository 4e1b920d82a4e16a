/** What a mock says of a call that its session does not have. A client and a log get this, so it holds no secret. */
import { diff } from '@shared/diff/diff'
import { UserError } from '@shared/errors'
import { type JsonText, member } from '@shared/json/text'
import { tryParseJson } from '@shared/json/value'
import { stepTitle } from '@shared/replay-words'
import { callKey } from '../protocol/call-key'
import { nameOf } from '../protocol/params'
import type { Redactor } from '../redact/redactor'
import type { SessionSteps, Step } from '../session/step'

/** How many calls of the same name are looked at to find the nearest. */
const MOST_CANDIDATES = 500
const SHOWN_LENGTH = 500

export class Misses {
  /** It reads the whole session, so it is made at the first miss. It is undefined if the file has gone since. */
  private redactor: Promise<Redactor | undefined> | undefined

  constructor(private readonly recording: SessionSteps) {}

  async describe(method: string, params: JsonText | undefined): Promise<{ code: number; message: string }> {
    const { steps } = this.recording
    const redactor = await (this.redactor ??= this.study())
    const shown = (call: Pick<Step, 'method' | 'params'>): string => {
      const safe = redactor?.text(call.params ?? '{}')
      const title = stepTitle({ method: call.method, name: nameOf(call.method, safe) })
      return `${title} ${(member(safe, 'arguments') ?? '').slice(0, SHOWN_LENGTH)}`.trim()
    }
    const title = shown({ method, params })
    const code = steps.some((step) => step.answer && step.method === method) ? -32602 : -32601
    const key = callKey(method, params)
    const same = steps.find((step) => callKey(step.method, step.params) === key)
    if (same?.isAnswerCut)
      return { code, message: `The log holds only a part of the answer to ${title}, so it cannot be served.` }
    if (same && !same.answer) {
      const outcome = `Its outcome was ${same.outcome ?? 'not recorded'}.`
      return { code, message: `Step ${same.number} of the session, ${title}, has no answer to serve. ${outcome}` }
    }
    const nearest = this.nearestTo(method, params)
    const hint = nearest ? ` The nearest is step ${nearest.number}: ${shown(nearest)}` : ''
    return { code, message: `The session has no ${title}.${hint}` }
  }

  private async study(): Promise<Redactor | undefined> {
    const { redactorForReplay } = await import('../redact/for-replay')
    try {
      return await redactorForReplay({ baseline: this.recording.path })
    } catch (error) {
      if (error instanceof UserError) return undefined
      throw error
    }
  }

  private nearestTo(method: string, params: JsonText | undefined): Step | undefined {
    const name = nameOf(method, params)
    const answered = this.recording.steps.filter(({ answer }) => answer)
    const sameMethod = answered.filter((step) => step.method === method)
    const pools = [sameMethod.filter((step) => step.name === name), sameMethod, answered]
    const asked = tryParseJson(params ?? '{}') ?? null
    return (pools.find((some) => some.length > 0) ?? [])
      .slice(0, MOST_CANDIDATES)
      .map((step) => ({ step, distance: diff(tryParseJson(step.params ?? '{}') ?? null, asked).length }))
      .sort((a, b) => a.distance - b.distance)[0]?.step
  }
}
