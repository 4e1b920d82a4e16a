/** The ways in which a session can lack something that crossed the wire. Whoever judges a session must know of them. */
import { bodyText, type Envelope } from '@shared/envelope'
import type { SessionHeader } from '@shared/frame'
import { member } from '@shared/json/text'
import { MAX_LIST_ITEMS } from '@shared/limits'
import type { FrameLine, SessionLine } from './decode'

/** A sentence for the user, if something is missing at this line. */
export function omissionIn(line: SessionLine, number: number): string | undefined {
  if (line.kind === 'damaged') return `Line ${number} is damaged: ${line.reason}.`
  if (line.kind === 'event' && line.event.event === 'gap') return `Lines are missing at line ${number}.`
  if (line.kind === 'event' && line.event.event === 'oversize' && line.event.from !== 'stderr')
    return `A frame is missing at line ${number}: it was over the size limit.`
  if (line.kind !== 'frame') return undefined
  if (line.cut !== undefined && line.from === 'client' && !line.envelopes)
    return `Line ${number} holds too little of the client’s message to tell what it was.`
  if (line.envelopes && line.envelopes.length > MAX_LIST_ITEMS)
    return `Line ${number} holds a batch over the limit, whose last messages were not read.`
  return undefined
}

export const NO_END =
  'The session has no end: its file was cut, or its recorder was killed. To take it as it is, export it.'

/** Wirescope's own client ends each recording with a close. A host may kill a tap or a gateway first, and an export may be of a part. */
export function mustEndWithClose({ pid, kind }: SessionHeader): boolean {
  return pid !== undefined && kind !== 'tap' && kind !== 'gateway'
}

/** Whether a log has cut this answer short, or an export has redacted the part that says whether its call succeeded. */
export function hidesOutcome({ cut, redacted }: FrameLine, answer: Envelope, method: string): boolean {
  if (answer.error === 'present') return false
  if (!redacted) return cut !== undefined
  const body = bodyText(answer)
  const result = method === 'tasks/get' ? member(body, 'result') : body
  const parts = [body, member(body, 'resultType'), member(body, 'task'), result, member(result, 'isError')]
  return cut !== undefined || parts.some((part) => part?.startsWith('"***'))
}

export const describeHiddenOutcome = (number: number): string =>
  `The answer at line ${number} is cut short or redacted, so it is not known whether its call succeeded.`
