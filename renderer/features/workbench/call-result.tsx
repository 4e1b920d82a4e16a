import type { ReactNode } from 'react'
import { formatDuration } from '@shared/format'
import { member, numberAt, stringAt } from '@shared/json/text'
import type { SavedServer } from '@shared/server'
import { Button } from '../../ui/button'
import { Empty } from '../../ui/notice'
import { useNow } from '../../ui/use-now'
import { AppView } from '../apps/lazy'
import { useConnection } from '../client/store'
import { Output, SinceRestart } from '../result/beside-result'
import { ResultView } from '../result/result-view'
import { useUsualTimeout } from '../settings/store'
import { type CallState, cancelCall, keyOf, openSubject, type Subject, useWorkbench } from './store'

interface CallResultProps {
  server: SavedServer
  subject: Subject
  hint: string
  appUri?: string
}

export function CallResult({ server, subject, hint, appUri }: CallResultProps): ReactNode {
  const state = useWorkbench(({ calls }) => calls[keyOf(subject)])
  const connection = useConnection(server.id)
  const output = state?.result?.output ?? state?.output
  const openResource = (uri: string): void => openSubject({ serverId: server.id, tab: 'Resources', id: uri })
  const cancel = (): Promise<void> => cancelCall(subject)
  const posted = 'Sent. It is no single request, so no answer is awaited: see the traffic for what follows.'
  const running = state?.startedAt !== undefined && <Running server={server} state={state} onCancel={cancel} />
  const app = appUri !== undefined && state?.call !== undefined && (
    <AppView
      uri={appUri}
      source={{ serverId: server.id, tool: subject.id }}
      run={connection?.phase === 'connected' ? `${state.call} ${connection.session}` : undefined}
      onCancel={running ? cancel : undefined}
    />
  )
  return (
    <section className="pane" aria-label="Result">
      {state && (state.result || app) ? (
        <ResultView
          name={subject.id || 'result'}
          result={state.result}
          pending={running}
          app={app}
          previous={state.previous}
          onResource={openResource}
        />
      ) : (
        running || <Empty>{state?.wasPosted ? posted : hint}</Empty>
      )}
      {state?.result && !app && <SinceRestart result={state.result} previous={state.previous} state={connection} />}
      {output && <Output output={output} session={connection?.session} />}
    </section>
  )
}

type RunningProps = { server: SavedServer; state: CallState; onCancel: () => void }

function Running({ server, state: { progress, task, startedAt = 0 }, onCancel }: RunningProps): ReactNode {
  const now = useNow(200)
  const usualTimeout = useUsualTimeout()
  const connection = useConnection(server.id)
  const isDebugged = connection?.debugMode !== undefined || connection?.debugger?.isAttached
  const done = numberAt(progress, 'progress')
  const total = numberAt(progress, 'total')
  const hasShare = Number.isFinite(done) && total !== undefined && total > 0 && Number.isFinite(total)
  const amount = [member(progress, 'progress'), member(progress, 'total')].filter(Boolean).join(' of ')
  return (
    <div className="stack empty running">
      <h2>Running for {formatDuration(Math.max(0, now - startedAt))}</h2>
      {hasShare ? <progress aria-label="Progress" value={done} max={total} /> : <progress aria-label="Progress" />}
      {progress && <p>{[amount, stringAt(progress, 'message')?.slice(0, 500)].filter(Boolean).join(' · ')}</p>}
      {task && (
        <p>
          Task <code>{stringAt(task, 'taskId')?.slice(0, 80)}</code> is {stringAt(task, 'status')?.replaceAll('_', ' ')}
          . {stringAt(task, 'statusMessage')?.slice(0, 500)}
        </p>
      )}
      <Button onClick={onCancel}>Cancel</Button>
      {isDebugged ? (
        <small>Under a debugger it does not time out.</small>
      ) : (
        <small>
          It times out after {server.timeoutSeconds ?? usualTimeout} s without progress
          {server.maxSeconds && `, or ${server.maxSeconds} s in all`}.
        </small>
      )}
    </div>
  )
}
