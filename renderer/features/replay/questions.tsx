/** Asks whether a value that a request sends is the one that an earlier answer gave, which has changed. */
import type { ReactNode } from 'react'
import { canonical } from '@shared/diff/diff'
import { oneLine } from '@shared/format'
import { parseJson } from '@shared/json/value'
import type { Question, Rule, SessionNotes } from '@shared/replay'
import { describeQuestion } from '@shared/replay-words'
import { Button } from '../../ui/button'
import { useSessions } from '../session/store'
import { changeRules } from './store'

const SHOWN_LENGTH = 28

const identityOf = (rule: Rule): string => canonical(parseJson(JSON.stringify(rule)))

/** The answer is read from the rules, so that taking its rule out asks the question again. */
export function answerTo(question: Question, notes: SessionNotes | undefined): 'link' | 'unrelated' | undefined {
  const known = new Set(notes?.rules.map(identityOf))
  return (['link', 'unrelated'] as const).find((answer) =>
    question[answer]?.addRules.every((rule) => known.has(identityOf(rule))),
  )
}

/** `next` is what to do once it is answered. */
export function QuestionCard({
  path,
  question,
  next,
}: {
  path: string
  question: Question
  next?: ReactNode
}): ReactNode {
  const { link, unrelated, place } = question
  const answer = useSessions(({ notes }) => answerTo(question, notes[path]))
  const old = oneLine(question.value, SHOWN_LENGTH)
  const doubt = link
    ? 'Are the two the same thing?'
    : 'If it came from that answer, it cannot be sent, since it may now be someone else’s.'
  return (
    <div className="stack gap-8 card question" role="group" aria-label={`Question about step ${place.step}`}>
      <p className="wrapped">
        {describeQuestion(question)} {!answer && <strong>{doubt}</strong>}
      </p>
      {answer ? (
        <div className="row">
          <span className="ok spacer" role="status">
            {answer === 'link' ? 'The new value will be sent.' : `${old} will be sent as it was recorded.`}
          </span>
          {next}
        </div>
      ) : (
        <div className="row answers">
          {link && <Button onClick={() => changeRules(path, link)}>The same thing: send the new value</Button>}
          <Button onClick={() => changeRules(path, unrelated)}>Unrelated: send {old}</Button>
        </div>
      )}
    </div>
  )
}
