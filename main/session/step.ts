import type { SessionHeader } from '@shared/frame'
import { elements, type JsonText, member } from '@shared/json/text'
import { listNameOf, LISTS } from '@shared/lists'
import type { Outcome } from '@shared/outcome'
import type { Rule } from '@shared/replay'
import { REDACTED } from '@shared/secrets'
import type { Moment } from '../protocol/call'
import { mergePages } from '../protocol/results'
import type { Reply } from '../protocol/reply'
import type { FileState } from './file-state'

/** Something that the server asked of the client: sampling, elicitation or roots. */
export interface Ask {
  method: string
  params: JsonText | undefined
  reply?: Reply
  /** Its name in a round of input. */
  key?: string
  order: number
}

/** What a call came to. This is what gets compared. */
export interface Observation {
  answer?: Reply
  asks: Ask[]
  tookMs?: number
  /** Secrets were taken out of it on export. */
  isRedacted?: boolean
}

/**
 * One call as the client meant it. Its pages, rounds of input and task polls are folded in. A session's steps are
 * packed by `StepTable`, so to keep a text or a moment of each is to undo that.
 */
export interface Step extends Observation {
  number: number
  method: string
  /** Without the protocol's bookkeeping. */
  params: JsonText | undefined
  name: string | undefined
  /** Absent for a notification, and for a call that a replay did not send. */
  outcome?: Outcome
  sent: Moment
  ended?: Moment
  cancelled?: Moment
  isNotification?: boolean
  /** The requests for roots that came in its rounds of input. They are not compared. */
  rootAsks?: Ask[]
  /** It was answered, and the log that it came from kept only a part of the answer. */
  isAnswerCut?: boolean
  /** What a breakpoint or a tap gave the client. `answer` is still the server's own, if the session has that. */
  madeAnswer?: Reply
  wantsProgress?: boolean
  /** The `task` member with which a 2025-11-25 client asked for a task. */
  task?: JsonText
  logLevel?: string
  /** Of a list: each page, and the cursor that asked for it. */
  pages?: Array<{ cursor: JsonText | undefined; result: JsonText }>
  /** What the server said while the call was open, and after it until the next. Kept only on request. */
  notifications?: Array<Moment & { text: JsonText }>
}

export interface AsideList {
  method: string
  pages: NonNullable<Step['pages']>
  /** How many steps had ended when it was read. */
  afterStep: number
}

export interface SessionSteps {
  path: string
  header: SessionHeader
  revision?: string
  /** What the client declared. */
  capabilities?: JsonText
  /** The server's `initialize` or `server/discover` result. */
  greeting?: JsonText
  steps: Step[]
  /** The server's requests for roots, which belong to no step. */
  rootAsks: Ask[]
  /** The lists that Wirescope read of its own accord, which are no steps. A reading that found no change is left out. */
  asideLists: AsideList[]
  /** How many calls a breakpoint answered or dropped. The server never got them, so they are no steps. */
  withheldCalls: number
  /** What the session lacks, such as damaged lines. With any of these, a replay cannot pass. */
  problems: string[]
  /** The file as it was when its reading began. */
  fileState?: FileState
  /** How the server went away, if the session ends because it did. */
  loss?: string
  durationMs: number
}

/** The items that a step was given, if it is a request for this list and has a result. */
export const listedBy = ({ method, answer }: Step, list: 'tools' | 'resources' | 'prompts'): JsonText[] | undefined =>
  method === `${list}/list` && answer && 'result' in answer ? elements(member(answer.result, list)) : undefined

export const listedIn = (steps: Step[], list: 'tools' | 'resources' | 'prompts'): JsonText[] =>
  steps.flatMap((step) => listedBy(step, list) ?? [])

export function appliesTo({ step, tool, method }: Rule, { number, method: called, name }: Step): boolean {
  return (
    (step ?? number) === number &&
    (method ?? called) === called &&
    (tool === undefined || (called === 'tools/call' && tool === name))
  )
}

/**
 * The lists that Wirescope read of its own accord and the client did not get itself, as steps. Each has the number of
 * the step that it was read after.
 */
export function asideSteps({ steps, asideLists }: SessionSteps): Step[] {
  const listed = new Set(steps.filter(({ pages }) => pages).map(({ method }) => method))
  return asideLists.flatMap(({ method, pages, afterStep }): Step[] => {
    const list = listNameOf(method)
    if (!list || listed.has(method)) return []
    const results = pages.map(({ result }) => result)
    const answer = { result: mergePages(results, LISTS[list].key) }
    const step = { method, params: undefined, name: undefined, pages, answer, asks: [], sent: { order: 0, t: 0 } }
    return [{ ...step, number: afterStep, isRedacted: REDACTED.test(answer.result) }]
  })
}
