import { Pause, Play, SkipBack, StepBack, StepForward } from 'lucide-react'
import { type ReactNode, useEffect, useEffectEvent, useState } from 'react'
import { formatDuration } from '@shared/format'
import type { StepDetail, StepList, StepSummary } from '@shared/ipc/viewer'
import type { Doc } from '@shared/presented'
import { call } from '../../bridge'
import { Button, IconButton } from '../../ui/button'
import { DocView } from '../../ui/doc-view'
import { Select } from '../../ui/inputs'
import { JsonTree } from '../../ui/json-tree'
import { ListPane } from '../../ui/list-box'
import { showMenuAt } from '../../ui/menu'
import { Empty, Notice } from '../../ui/notice'
import { Split } from '../../ui/split'
import { Tabs } from '../../ui/tabs'
import { type Loaded, useLoaded } from '../../ui/use-loaded'
import { AppView } from '../apps/lazy'
import { ResultView } from '../result/result-view'
import { editStep, StepLabel } from '../session/step-setting'
import { useSessions } from '../session/store'
import { useTraffic } from '../traffic/store'

const SPEEDS = ['0.1', '0.5', '1', '2', '10', '100'].map((speed) => [speed, `${speed}×`] as const)
const TICK_MS = 50
const ANSWER_CHANGED =
  'A breakpoint changed what the client got. This is the server’s own answer, which a replay expects.'
const ANSWER_MADE = 'A breakpoint answered in the server’s place. A replay does not expect that answer.'

/** Walks through a session with no server, showing all as it stood at one moment. */
export function Playback({ path, recording }: { path: string; recording: StepList }): ReactNode {
  const { steps, durationMs, header } = recording
  // An undefined time is the end of the session. Steps can share a time, so the chosen step is stored too.
  const [{ time, chosen }, setPlace] = useState<{ time?: number; chosen?: number }>({})
  const [speed, setSpeed] = useState('1')
  const [isPlaying, setPlaying] = useState(false)
  const now = time ?? durationMs
  const step = chosen === undefined ? steps.findLast(({ sentAt }) => sentAt <= now) : steps[chosen - 1]
  const choose = (next: StepSummary | undefined): void => {
    setPlaying(false)
    if (next) setPlace({ time: next.endedAt ?? next.sentAt, chosen: next.number })
  }

  const tick = useEffectEvent(() => {
    const next = Math.min(durationMs, now + TICK_MS * Number(speed))
    setPlace({ time: next })
    if (next === durationMs) setPlaying(false)
  })
  useEffect(() => {
    const timer = isPlaying ? setInterval(() => tick(), TICK_MS) : undefined
    return () => clearInterval(timer)
  }, [isPlaying])
  useEffect(() => {
    useTraffic.setState({ moment: time === undefined ? undefined : Date.parse(header.startedAt) + time })
    return () => useTraffic.setState({ moment: undefined })
  }, [time, header.startedAt])

  if (steps.length === 0) return <Empty title="This session has no calls">Its frames are in the traffic below.</Empty>
  const play = (): void => {
    if (!isPlaying && now >= durationMs) setPlace({ time: 0 })
    setPlaying(!isPlaying)
  }
  return (
    <>
      <div className="bar playback">
        <IconButton icon={SkipBack} label="To the start" onClick={() => setPlace({ time: 0 })} />
        <IconButton icon={StepBack} label="Previous step" onClick={() => choose(steps[(step?.number ?? 0) - 2])} />
        <IconButton icon={isPlaying ? Pause : Play} label={isPlaying ? 'Pause' : 'Play'} onClick={play} />
        <IconButton icon={StepForward} label="Next step" onClick={() => choose(steps[step?.number ?? 0])} />
        <input
          type="range"
          aria-label="Moment"
          min={0}
          max={Math.ceil(durationMs)}
          value={Math.ceil(now)}
          onChange={({ target }) => setPlace({ time: Math.min(durationMs, Number(target.value)) })}
        />
        <span className="mono muted unbroken">
          {formatDuration(now)} of {formatDuration(durationMs)}
        </span>
        <Select className="fit" aria-label="Speed" value={speed} options={SPEEDS} onChange={setSpeed} />
      </div>
      <Moment path={path} steps={steps} step={step} now={now} choose={choose} />
    </>
  )
}

const useDetail = (path: string, step: StepSummary | undefined): Loaded<StepDetail> =>
  useLoaded(`${step?.number} ${step?.endedAt}`, () => step && call('steps.detail', path, step.number))

interface MomentProps {
  path: string
  steps: StepSummary[]
  step: StepSummary | undefined
  now: number
  choose: (step: StepSummary) => void
}

function Moment({ path, steps, step, now, choose }: MomentProps): ReactNode {
  const [view, setView] = useState<'Arguments' | 'Tools'>('Arguments')
  const settings = useSessions(({ notes }) => notes[path]?.steps)
  const listing = steps.findLast(
    ({ method, endedAt = Infinity, isError }) => method === 'tools/list' && endedAt <= now && !isError,
  )
  const { value: detail, isCurrent } = useDetail(path, step)
  const { value: listed } = useDetail(path, listing)
  const markOf = ({ number, isError, isAnswerMade }: StepSummary): string | undefined => {
    if (settings?.[number]?.skip) return 'skipped'
    if (isAnswerMade) return '✎ breakpoint'
    return isError ? 'error' : settings?.[number] && 'edited'
  }
  const missingAnswer = detail?.isAnswerCut
    ? 'It was answered, but the log holds only a part of the answer. The traffic shows that part.'
    : 'The session has no answer to it.'
  const isAnswered = step?.endedAt !== undefined && step.endedAt <= now
  return (
    <Split id="playback" sizes={['28%', '33%', '39%']}>
      <ListPane
        label="Steps"
        items={steps}
        selected={step}
        onSelect={choose}
        onMenu={(event, { number }) =>
          showMenuAt(event, [{ label: 'Skip, annotate or change its arguments…', run: () => editStep(path, number) }])
        }
      >
        {(item) => (
          <>
            <StepLabel step={item} isDim={item.sentAt > now} />
            <small className={item.isError ? 'bad' : 'muted'}>{markOf(item)}</small>
          </>
        )}
      </ListPane>
      <section className="pane" aria-label="Step">
        <div className="bar">
          <Tabs
            label="Step view"
            tabs={['Arguments', 'Tools'] as const}
            value={view}
            counts={{ Tools: listed?.tools?.length }}
            onChange={setView}
          />
          <span className="spacer" />
          {step && (
            <Button look="quiet" onClick={() => editStep(path, step.number)}>
              Edit step…
            </Button>
          )}
        </div>
        {view === 'Tools' ? (
          <ListedTools tools={listed?.tools} />
        ) : (
          <Arguments step={step} params={detail?.params} note={step && settings?.[step.number]?.note} />
        )}
      </section>
      <section className="pane" aria-label="Result">
        {step?.isAnswerMade && isAnswered && isCurrent && (
          <div className="stack banners">
            <Notice tone="info">{detail?.answer ? ANSWER_CHANGED : ANSWER_MADE}</Notice>
          </div>
        )}
        {step && isAnswered && detail?.answer ? (
          <ResultView
            name={step.name ?? 'result'}
            result={detail.answer}
            app={
              detail.appUri !== undefined &&
              isCurrent && (
                <AppView uri={detail.appUri} source={{ session: path, step: step.number }} run={String(step.number)} />
              )
            }
          />
        ) : (
          <Empty>
            {step && (step.endedAt === undefined || isAnswered ? missingAnswer : 'No answer had come by this moment.')}
          </Empty>
        )}
      </section>
    </Split>
  )
}

function ListedTools({ tools }: { tools: Array<{ name: string; description?: string }> | undefined }): ReactNode {
  if (!tools) return <Empty>No tools had been listed by this moment.</Empty>
  return (
    <ListPane label="Tools at this moment" items={tools}>
      {({ name, description }) => (
        <span className="ellipsis" title={description}>
          <code>{name}</code> <span className="muted">{description}</span>
        </span>
      )}
    </ListPane>
  )
}

function Arguments({ step, params, note }: { step?: StepSummary; params?: Doc; note?: string }): ReactNode {
  if (params && 'id' in params) return <DocView label="arguments" doc={params} />
  return (
    <div className="scroll padded stack" tabIndex={0}>
      {note && <Notice tone="info">{note}</Notice>}
      {params ? (
        <JsonTree key={step?.number} text={params.text} />
      ) : (
        <p className="muted">{step ? 'It has no arguments.' : 'Nothing had been called by this moment.'}</p>
      )}
    </div>
  )
}
