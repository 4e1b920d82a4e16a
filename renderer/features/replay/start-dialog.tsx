import { type ReactNode, useEffect, useState } from 'react'
import { countOf } from '@shared/format'
import type { SessionHeader } from '@shared/frame'
import { PACES, type RunRequest } from '@shared/ipc/replay'
import type { StepList } from '@shared/ipc/viewer'
import { isRevision, REVISIONS } from '@shared/revisions'
import { MASK } from '@shared/secrets'
import type { Server } from '@shared/server'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { Dialog, Labelled, showDialog } from '../../ui/dialog'
import { Select } from '../../ui/inputs'
import { Notice } from '../../ui/notice'
import { useLoaded } from '../../ui/use-loaded'
import { VirtualList } from '../../ui/virtual-list'
import { ServerFacts } from '../client/server-facts'
import { useServers } from '../client/store'
import { StepLabel } from '../session/step-setting'
import { loadNotes, nameOf, useSessions } from '../session/store'
import { learnRules } from './learn-dialog'
import { replay, useReplay } from './store'

const RECORDED = 'recorded'
const STEP_HEIGHT = 26
const NOTICED_MS = 300

export const startReplay = (path: string): void => showDialog(<Loading path={path} />)

function Loading({ path }: { path: string }): ReactNode {
  const { value, error } = useLoaded(
    path,
    async () => (await Promise.all([call('steps.list', path), loadNotes(path)]))[0],
  )
  const [isSlow, setSlow] = useState(false)
  useEffect(() => void setTimeout(() => setSlow(true), NOTICED_MS), [])
  if (value) return <StartDialog path={path} recording={value} />
  if (!error && !isSlow) return null
  return (
    <Dialog title={`Replay ${nameOf(path)}`} width={680}>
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

function recordedServer({ name, command, args, cwd, url, transport }: SessionHeader['server']): Server | undefined {
  if (command) return { name: name || 'server', transport: 'stdio', command, args, cwd }
  return url
    ? { name: name || 'server', transport: transport === 'sse' || transport === 'http' ? transport : 'auto', url }
    : undefined
}

function StartDialog({
  path,
  recording: { header, steps, problems },
}: {
  path: string
  recording: StepList
}): ReactNode {
  const { saved = [] } = useServers()
  const settings = useSessions(({ notes }) => notes[path]?.steps)
  const mistake = useSessions(({ notes }) => notes[path]?.problem)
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
  const targets = [
    ...(server ? [] : [['', 'Choose a server…'] as const]),
    ...saved.map(({ id, name }) => [id, name] as const),
    ...(recorded
      ? [[RECORDED, `The ${recorded.transport === 'stdio' ? 'command' : 'address'} in the session`] as const]
      : []),
  ]
  return (
    <Dialog
      title={`Replay ${nameOf(path)}`}
      width={680}
      submit={{
        label: `Run ${countOf(taken.length, 'step')}`,
        isDisabled: !request || mistake !== undefined || taken.length === 0,
        run: () => void (request && replay(request)),
      }}
      footer={
        <Button
          disabled={!request || mistake !== undefined || leftOut.size > 0 || taken.length === 0}
          title="Runs the whole session at least twice, and proposes rules for what varies by itself"
          onClick={() => request && learnRules(request)}
        >
          Learn what varies…
        </Button>
      }
    >
      <div className="columns">
        <Labelled label="Against">
          <Select value={target} options={targets} onChange={setTarget} />
        </Labelled>
        <Labelled label="Revision">
          <Select<string>
            value={protocol}
            options={[['', server?.protocol ?? 'Detect'], ...REVISIONS]}
            onChange={setProtocol}
          />
        </Labelled>
        <Labelled label="Pace">
          <Select value={pace} options={PACES} onChange={setPace} />
        </Labelled>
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
      {mistake && <Notice tone="bad">{mistake}</Notice>}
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
      <div className="step-picker" style={{ height: Math.min(steps.length, 9) * STEP_HEIGHT + 2 }}>
        <VirtualList
          role="group"
          aria-label="Steps to run"
          count={steps.length}
          rowHeight={STEP_HEIGHT}
          row={(at) => {
            const step = steps[at]!
            const isSkipped = settings?.[step.number]?.skip === true
            return (
              <label key={at} className="row">
                <input
                  type="checkbox"
                  disabled={isSkipped}
                  checked={!isSkipped && !leftOut.has(step.number)}
                  onChange={() => setLeftOut(leftOut.symmetricDifference(new Set([step.number])))}
                />
                <StepLabel step={step} />
                <span className="spacer" />
                {isSkipped ? (
                  <small className="muted">skipped by its rules</small>
                ) : (
                  step.mayDestroy && <small className="warn unbroken">may be destructive</small>
                )}
              </label>
            )
          }}
        />
      </div>
    </Dialog>
  )
}
