/** Learn in three stages: what it will do, its runs, and the rules that it offers. */
import { type ReactNode, useEffect, useState } from 'react'
import { create } from 'zustand'
import { countOf } from '@shared/format'
import type { RunRequest } from '@shared/ipc/replay'
import type { StepSummary } from '@shared/ipc/viewer'
import { CONNECTION_STEP, LEARN_RUNS, type Learned } from '@shared/replay'
import { describeUnlinked } from '@shared/replay-words'
import { call, on } from '../../bridge'
import { Button } from '../../ui/button'
import { closeDialog, Dialog, showDialog } from '../../ui/dialog'
import { toggled } from '../../ui/fields'
import { Section } from '../../ui/layout'
import { Notice } from '../../ui/notice'
import { goTo } from '../../ui/place'
import { useLoaded } from '../../ui/use-loaded'
import { loadNotes, useSessions } from '../session/store'
import { LearnPlan, RUN_RANGE } from './learn-plan'
import { LearnedSteps } from './learned-steps'
import { answerTo } from './questions'
import { changeRules, showTab, useReplay } from './store'

const TITLE = 'Learn what varies'
const WIDTH = 720
const MOST_NAMED = 6

const useProgress = create<{ run: number; step: number }>(() => ({ run: 0, step: 0 }))

on('replay.learning', ({ run, step }) => useProgress.setState({ run, step }))

export const learnRules = (request: RunRequest): void => showDialog(<Announcement request={request} />)

interface StageProps {
  request: RunRequest
  steps: StepSummary[]
}

function Announcement({ request }: { request: RunRequest }): ReactNode {
  const { path } = request
  const { value, error } = useLoaded(path, () => Promise.all([call('steps.list', path), loadNotes(path)]))
  const steps = value?.[0].steps
  const run = (): void => {
    useProgress.setState({ run: 0, step: 0 })
    if (steps) showDialog(<Runs request={{ ...request, only: undefined }} steps={steps} />)
  }
  return (
    <Dialog title={TITLE} width={WIDTH} submit={{ label: `Make ${RUN_RANGE} runs`, isDisabled: !steps, run }}>
      {error && <Notice tone="bad">{error}</Notice>}
      {steps && <LearnPlan request={request} steps={steps} />}
    </Dialog>
  )
}

function Runs({ request, steps }: StageProps): ReactNode {
  const { value: learned, error } = useLoaded(request.path, () => call('replay.learn', request))
  const { run, step } = useProgress()
  if (learned) return <Offer request={request} steps={steps} learned={learned} />
  const stop = (): void => {
    if (!error) void call('replay.resume', request.path, 'stop')
    closeDialog()
  }
  const where = run === 0 ? 'Starting' : `Run ${run} of at most ${LEARN_RUNS.most}, step ${step} of ${steps.length},`
  return (
    <Dialog title={TITLE} width={WIDTH} onClose={stop} closeLabel={error ? 'Close' : 'Stop'} actions={<></>}>
      {error ? (
        <Notice tone="bad">{error}</Notice>
      ) : (
        <p className="row">
          <progress aria-label="Learning" /> {where} against {request.server.name}…
        </p>
      )}
    </Dialog>
  )
}

function describeSteps(steps: number[]): string {
  if (steps.length > MOST_NAMED) return countOf(steps.length, 'step')
  return new Intl.ListFormat('en-GB').format(
    steps.map((step) => (step === CONNECTION_STEP ? 'the handshake' : `step ${step}`)),
  )
}

function summaryOf({ rules, runs, caveats, unsent }: Learned, server: string): string {
  const ran = `${countOf(runs, 'run')} against ${server}`
  if (rules.length > 0) return `These values varied by themselves in ${ran}. All else is still compared exactly.`
  return caveats.length + unsent.length > 0
    ? `Learn has no rule to offer after ${ran}.`
    : `Nothing new varied in ${ran}, so no rule is needed.`
}

function Offer({ request, steps, learned }: StageProps & { learned: Learned }): ReactNode {
  const { path, server } = request
  const { rules, caveats, questions, unsent } = learned
  const unlinked = learned.unlinked.filter(({ place }) => !unsent.includes(place.step))
  const [leftOut, setLeftOut] = useState<number[]>([])
  const taken = rules.filter((_, at) => !leftOut.includes(at))
  const isAnswered = useSessions(({ notes }) => questions.some((question) => answerTo(question, notes[path])))
  const isWhole = unsent.length === 0
  const add = async (): Promise<void> => {
    await changeRules(path, { addRules: taken, learned: isWhole })
    // The last run has been judged again, which shows at once what the rules do.
    showTab(path, useReplay.getState().runs[path]?.report ? 'Results' : 'Rules')
    goTo({ kind: 'session', path })
  }
  // With no rule to accept or decline, the session is marked as learned at once.
  const needsNone = rules.length === 0 && isWhole
  useEffect(() => {
    if (needsNone) void changeRules(path, { addRules: [], learned: true })
  }, [needsNone, path])
  const adding = taken.length > 0 ? `Add ${countOf(taken.length, 'rule')}` : 'Done'
  const doubtful = [...new Set(caveats.map(({ step }) => step))].sort((a, b) => a - b)
  return (
    <Dialog
      title={TITLE}
      width={WIDTH}
      submit={isAnswered ? { label: 'Learn again…', run: () => learnRules(request) } : { label: adding, run: add }}
      footer={isAnswered && taken.length > 0 && <Button onClick={() => add().then(closeDialog)}>{adding}</Button>}
    >
      <p>
        {summaryOf(learned, server.name)}
        {doubtful.length > 0 && <strong> No rule makes {describeSteps(doubtful)} both stable and sharp.</strong>}
        {questions.length > 0 && (
          <strong> Answer {questions.length > 1 ? 'the questions' : 'the question'} below, and learn again.</strong>
        )}
      </p>
      <LearnedSteps
        path={path}
        learned={learned}
        steps={steps}
        leftOut={leftOut}
        onToggle={(at) => setLeftOut(toggled(leftOut, at))}
      />
      {unlinked.length > 0 && (
        <Section title={`${countOf(unlinked.length, 'value')} sent as recorded`}>
          <pre className="muted">{describeUnlinked({ ...learned, unlinked }).join('\n')}</pre>
        </Section>
      )}
    </Dialog>
  )
}
