/** Asks whether a value that a request sends is the one that an earlier answer gave, which has changed. */
import type { ReactNode } from 'react'
import { canonical } from '@shared/diff/diff'
import { oneLine } from '@shared/format'
import type { StepSummary } from '@shared/ipc/viewer'
import { parseJson } from '@shared/json/value'
import type { Place, Question, Rule, SessionNotes } from '@shared/replay'
import { Button } from '../../ui/button'
import { useSessions } from '../session/store'
import { changeRules } from './store'

const SHOWN_LENGTH = 28

export const WHY_UNSENT = 'It was not sent, because it might change a record that is someone else’s.'

const identityOf = (rule: Rule): string => canonical(parseJson(JSON.stringify(rule)))

/** The answer is read from the rules, so that taking its rule out asks the question again. */
export function answerTo(question: Question, notes: SessionNotes | undefined): 'link' | 'unrelated' | undefined {
  const known = new Set(notes?.rules.map(identityOf))
  return (['link', 'unrelated'] as const).find((answer) =>
    question[answer]?.addRules.every((rule) => known.has(identityOf(rule))),
  )
}

async function takeBack(path: string, rules: Rule[]): Promise<void> {
  for (const rule of rules) {
    const at = useSessions.getState().notes[path]?.rules.findIndex((other) => identityOf(other) === identityOf(rule))
    if (at !== undefined && at >= 0) await changeRules(path, { removeRule: at })
  }
}

/** The last name in a path, which is what a person calls the value. A value inside a text has none. */
function nameAt({ path }: Place): string | undefined {
  const [, dotted, quoted] = /(?:\.([^.[\]]+)|\['(.*?)'\])(?:\[\d+\])*$/.exec(path) ?? []
  return /\.content\[\d+\]\.text$/.test(path) ? undefined : (dotted ?? quoted)
}

function Located({ value, place }: { value: string; place: Place }): ReactNode {
  const name = nameAt(place)
  return (
    <span title={place.path}>
      <code>{oneLine(value, 200)}</code> {name === undefined ? 'in its text' : `as “${name}”`}
    </span>
  )
}

interface QuestionCardProps {
  path: string
  question: Question
  /** The session's steps, for their names. */
  steps: StepSummary[]
  /** What to do once it is answered. */
  next?: ReactNode
}

export function QuestionCard({ path, question, steps, next }: QuestionCardProps): ReactNode {
  const { value, now, from, place, link, unrelated } = question
  const answer = useSessions(({ notes }) => answerTo(question, notes[path]))
  const old = oneLine(value, SHOWN_LENGTH)
  const source = steps[from.step - 1]
  return (
    <div className="stack gap-8 card question" role="group" aria-label={`Question about step ${place.step}`}>
      <p className="wrapped">
        This step sends <Located value={value} place={place} />. Step {from.step}, {source?.name ?? source?.method},
        gave <Located value={value} place={from} />, and{' '}
        {now === undefined ? (
          'no longer does'
        ) : (
          <>
            now gives <code>{oneLine(now, 200)}</code>
          </>
        )}
        . {!answer && <strong>Are the two the same thing?</strong>}
        {!answer && !link && ' If they are, the step cannot be sent until that one gives a value again.'}
      </p>
      {answer ? (
        <div className="row">
          <span className="ok spacer" role="status">
            {answer === 'link' ? 'Each run will send its own new value.' : `${old} will be sent as it was recorded.`}
          </span>
          <Button look="quiet" onClick={() => takeBack(path, question[answer]?.addRules ?? [])}>
            Change the answer
          </Button>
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
