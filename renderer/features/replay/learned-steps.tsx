/** What Learn found, step by step: each value in its place in the answer, with its rule in plain words. */
import { type ReactNode, useState } from 'react'
import { countOf, oneLine } from '@shared/format'
import type { StepSummary } from '@shared/ipc/viewer'
import { type Caveat, CONNECTION_STEP, type Learned, type Rule, type RuleExplanation } from '@shared/replay'
import { describeRule } from '@shared/replay-words'
import { Button } from '../../ui/button'
import { Checkbox } from '../../ui/inputs'
import { Notice } from '../../ui/notice'
import { StepLabel } from '../session/step-setting'
import { QuestionCard, WHY_UNSENT } from './questions'

const SHOWN_AT_FIRST = 40
const MOST_SEEN = 4

const CAVEAT_HEADS: Record<Caveat['kind'], string> = {
  unstable: 'This step will still fail.',
  loose: 'This step could miss a real change.',
  expires: 'This step will not stay green.',
}

interface LearnedStepsProps {
  path: string
  learned: Learned
  steps: StepSummary[]
  /** The rules that the user has left out, by their places in `learned.rules`. */
  leftOut: number[]
  onToggle: (at: number) => void
}

export function LearnedSteps({ path, learned, steps, leftOut, onToggle }: LearnedStepsProps): ReactNode {
  const { rules, explanations, caveats, questions, unsent } = learned
  const [shown, setShown] = useState(SHOWN_AT_FIRST)
  const rulesOf = Map.groupBy(rules.keys(), (at) => explanations[at]?.step ?? rules[at]?.step ?? CONNECTION_STEP)
  const caveatsOf = Map.groupBy(caveats, ({ step }) => step)
  const questionsOf = Map.groupBy(questions, ({ place }) => place.step)
  // A step that needs an answer comes first. The others keep their order.
  const numbers = [...new Set([...rulesOf.keys(), ...caveatsOf.keys(), ...questionsOf.keys(), ...unsent])].sort(
    (a, b) => Number(questionsOf.has(b)) - Number(questionsOf.has(a)) || a - b,
  )
  return (
    <>
      {numbers.slice(0, shown).map((number) => (
        <section key={number} className="stack gap-8 learned-step" aria-label={`Step ${number}`}>
          <h3 className="row">
            <StepLabel step={steps[number - 1] ?? { number, method: 'handshake' }} />
          </h3>
          {unsent.includes(number) && (
            <p className="warn">
              {WHY_UNSENT} {!questionsOf.has(number) && 'It waits for a value from an earlier step.'}
            </p>
          )}
          {questionsOf.get(number)?.map((question, at) => (
            <QuestionCard key={at} path={path} question={question} steps={steps} />
          ))}
          {caveatsOf.get(number)?.map(({ kind, message }, at) => (
            <Notice key={at} tone="warn">
              <strong>{CAVEAT_HEADS[kind]}</strong> {message}
            </Notice>
          ))}
          {rulesOf.get(number)?.map((at) => (
            <ProposedRule
              key={at}
              rule={rules[at]!}
              explanation={explanations[at]}
              isTaken={!leftOut.includes(at)}
              onToggle={() => onToggle(at)}
            />
          ))}
        </section>
      ))}
      {numbers.length > shown && (
        <Button onClick={() => setShown(shown + SHOWN_AT_FIRST)}>
          Show more: {countOf(numbers.length - shown, 'step')} left
        </Button>
      )}
    </>
  )
}

interface ProposedRuleProps {
  rule: Rule
  explanation: RuleExplanation | undefined
  isTaken: boolean
  onToggle: () => void
}

function ProposedRule({ rule, explanation, isTaken, onToggle }: ProposedRuleProps): ReactNode {
  const { sentence = describeRule(rule), excerpt, steps = 1, seen = [], misses = [] } = explanation ?? {}
  return (
    <div className={`stack gap-4 proposed-rule ${isTaken ? '' : 'left-out'}`}>
      <Checkbox checked={isTaken} onChange={onToggle}>
        <span className="wrapped" title={describeRule(rule)}>
          {sentence} {steps > 1 && <span className="muted">The same goes for {countOf(steps - 1, 'more step')}.</span>}
        </span>
      </Checkbox>
      {excerpt && (
        <pre className="excerpt">
          {excerpt.before}
          <mark>{excerpt.value}</mark>
          {excerpt.after}
        </pre>
      )}
      {seen.length > 0 && (
        <small className="muted seen">
          Seen:
          {seen.slice(0, MOST_SEEN).map((value, at) => (
            <code key={at}>{oneLine(value, 60)}</code>
          ))}
          {seen.length > MOST_SEEN && `and ${seen.length - MOST_SEEN} more`}
        </small>
      )}
      {misses.length > 0 && (
        <small className="warn">A wrong value could still pass, such as: {misses.join('; ')}.</small>
      )}
      {!isTaken && <small className="muted">Left out, so this value is compared exactly.</small>}
    </div>
  )
}
