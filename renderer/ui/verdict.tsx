import type { ReactNode } from 'react'
import { countOf, oneLine } from '@shared/format'
import { presentVerdict, type Verdict, wholeReasonOf } from '@shared/verdict'
import { Notice } from './notice'

const MAX_LINES = 10

type Outcome = Pick<Verdict, 'status' | 'reason'>

/** A verdict in a row of a list. `label` is shown in place of its word, when there is something more exact to say. */
export function VerdictLabel({ verdict, label }: { verdict: Outcome; label?: string | false }): ReactNode {
  const { word, tone } = presentVerdict(verdict)
  return (
    <small className={tone} title={verdict.reason}>
      {label || word}
    </small>
  )
}

interface VerdictNoticeProps {
  verdict: Verdict
  /** The failures that the view does not show elsewhere. */
  problems?: string[]
  /** What was done. It follows the word of a pass, and the reasons of any other verdict. */
  summary?: string
  /** A button for what to do next. */
  action?: ReactNode
}

export function VerdictNotice({ verdict, problems = [], summary, action }: VerdictNoticeProps): ReactNode {
  const { word, tone } = presentVerdict(verdict)
  const reasons = [...new Set([wholeReasonOf(verdict), ...verdict.unexamined, ...problems])].filter(Boolean)
  const rest = reasons.length > MAX_LINES && `And ${countOf(reasons.length - MAX_LINES, 'more problem')}.`
  return (
    <Notice tone={tone} action={action}>
      <strong>{word}</strong> {[...reasons.slice(0, MAX_LINES), rest, summary].filter(Boolean).join('\n')}
      {verdict.remarks.length > 0 && <small>{`\n${oneLine(verdict.remarks.join(' '), 1000)}`}</small>}
    </Notice>
  )
}
