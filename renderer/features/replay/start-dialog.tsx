import { type ReactNode, useEffect, useState } from 'react'
import { countOf } from '@shared/format'
import { PACES, type RunRequest } from '@shared/ipc/replay'
import type { StepList } from '@shared/ipc/viewer'
import { isRevision, REVISIONS } from '@shared/revisions'
import { MASK } from '@shared/secrets'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { Dialog, showDialog } from '../../ui/dialog'
import { Checkbox, Select } from '../../ui/inputs'
import { Notice } from '../../ui/notice'
import { useLoaded } from '../../ui/use-loaded'
import { VirtualList } from '../../ui/virtual-list'
import { ServerFacts } from '../client/server-facts'
import { useServers } from '../client/store'
import { StepLabel } from '../session/step-setting'
import { changeNotes, loadNotes, recordedServer, sessionName, useSessions } from '../session/store'
import { learnRules } from './learn-dialog'
import { useSetupFields } from './setup-fields'
import { replay, useReplay } from './store'

const RECORDED = 'recorded'
const STEP_HEIGHT = 26
const SPINNER_DELAY_MS = 300

export const startReplay = (path: string): void => showDialog(<Loading path={path} />)

function Loading({ path }: { path: string }): ReactNode {
  const { value, error } = useLoaded(path, () => Promise.all([call('steps.list', path), loadNotes(path)]))
  const [isSlow, setSlow] = useState(false)
  useEffect(() => {
    setTimeout(() => setSlow(true), SPINNER_DELAY_MS)
  }, [])
  if (value) return <StartDialog path={path} recording={value[0]} />
  if (!error && !isSlow) return null
  return (
    <Dialog title={`Replay ${sessionName(path)}`} width={680}>
      {error ? (
        <Notice tone="bad">This session cannot be replayed. {error}</Notice>
      ) : (
        <p className="row">
          <progress aria-label="Reading" /> Reading the session…
        </p>
      )}
    </Dialog>
  )
}

function StartDialog({ path, recording }: { path: string; recording: StepList }): ReactNode {
  const { header, steps, problems } = recording
  const { saved = [] } = useServers()
  const { steps: settings, problem: rulesProblem, setup } = useSessions(({ notes }) => notes[path]) ?? {}
  const recorded = recordedServer(header.server)
  // The file's own command is never the default: a session may have come from anyone.
  const [target, setTarget] = useState(
    useReplay.getState().runs[path]?.request?.server.id ??
      saved.find(({ name }) => name === header.server.name)?.id ??
      '',
  )
  const [protocol, setProtocol] = useState('')
  const [pace, setPace] = useState<RunRequest['pace']>('at once')
  const [leftOut, setLeftOut] = useState<ReadonlySet<number>>(new Set())

  const server = target === RECORDED ? recorded : saved.find(({ id }) => id === target)
  const taken = steps.filter(({ number }) => !leftOut.has(number) && !settings?.[number]?.skip)
  const risky = taken.filter(({ mayDestroy }) => mayDestroy).length
  const request: RunRequest | undefined = server && {
    path,
    pace,
    server: { ...server, protocol: isRevision(protocol) ? protocol : server.protocol },
    only: leftOut.size > 0 ? taken.map(({ number }) => number) : undefined,
  }
  const leaveOut = (test: (step: (typeof steps)[number]) => boolean): void =>
    setLeftOut(new Set(steps.filter(test).map(({ number }) => number)))
  const targets = saved.map(({ id, name }): [string, string] => [id, name])
  if (!server) targets.unshift(['', 'Choose a server…'])
  if (recorded) targets.push([RECORDED, `The ${recorded.transport === 'stdio' ? 'command' : 'address'} in the session`])
  const { wanted, isComplete, fields } = useSetupFields(path, setup, server)
  const canRun = request !== undefined && rulesProblem === undefined && taken.length > 0 && isComplete
  const begin = async (how: (request: RunRequest) => unknown): Promise<void> => {
    if (!request) return
    if (wanted !== setup) await changeNotes(path, { setup: wanted ?? null })
    void how(request)
  }
  const run = (): Promise<void> => begin(replay)
  return (
    <Dialog
      title={`Replay ${sessionName(path)}`}
      width={680}
      submit={{ label: `Run ${countOf(taken.length, 'step')}`, isDisabled: !canRun, run }}
      footer={
        <Button
          disabled={!canRun || leftOut.size > 0}
          title="Runs the whole session several times, and proposes rules for what varies by itself"
          onClick={() => begin(learnRules)}
        >
          Learn what varies…
        </Button>
      }
    >
      <div className="columns">
        <Select label="Against" value={target} options={targets} onChange={setTarget} />
        <Select<string>
          label="Revision"
          value={protocol}
          options={[['', server?.protocol ?? 'Detect'], ...REVISIONS]}
          onChange={setProtocol}
        />
        <Select label="Pace" value={pace} options={PACES} onChange={setPace} />
      </div>
      {server && (
        <div className="quoted">
          <ServerFacts server={server} />
        </div>
      )}
      {target === RECORDED && (
        <Notice tone="warn">
          This comes from the session file. Run it only if you trust whoever made the file.
          {JSON.stringify(recorded).includes(MASK) && ' Its secrets were masked, so it may not work as it stands.'}
        </Notice>
      )}
      {rulesProblem === undefined && fields}
      {rulesProblem && <Notice tone="bad">{rulesProblem}</Notice>}
      {problems.length > 0 && (
        <Notice tone="warn">The file is damaged, so this replay cannot pass. {problems[0]}</Notice>
      )}
      <div className="row">
        <span className={risky > 0 ? 'warn' : 'muted'}>
          {risky > 0
            ? `▲ ${countOf(risky, 'call')} may be destructive.`
            : 'None of these calls is marked as destructive.'}
        </span>
        <span className="spacer" />
        <Button look="quiet" onClick={() => leaveOut(() => false)}>
          All
        </Button>
        <Button look="quiet" onClick={() => leaveOut(({ mayDestroy }) => mayDestroy)}>
          Harmless only
        </Button>
        <Button look="quiet" onClick={() => leaveOut(() => true)}>
          None
        </Button>
      </div>
      <div className="stack step-picker" style={{ height: Math.min(steps.length, 9) * STEP_HEIGHT + 2 }}>
        <VirtualList
          role="group"
          aria-label="Steps to run"
          count={steps.length}
          rowHeight={STEP_HEIGHT}
          row={(at) => {
            const step = steps[at]!
            const isSkipped = settings?.[step.number]?.skip === true
            return (
              <Checkbox
                key={at}
                disabled={isSkipped}
                checked={!isSkipped && !leftOut.has(step.number)}
                onChange={() => setLeftOut(leftOut.symmetricDifference(new Set([step.number])))}
              >
                <StepLabel step={step} />
                <span className="spacer" />
                {isSkipped && <small className="muted">skipped by its rules</small>}
                {!isSkipped && step.mayDestroy && <small className="warn unbroken">may be destructive</small>}
              </Checkbox>
            )
          }}
        />
      </div>
    </Dialog>
  )
}
