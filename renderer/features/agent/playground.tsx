import type { ReactNode } from 'react'
import { countOf } from '@shared/format'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { Labelled } from '../../ui/dialog'
import { Check, MODIFIER, Select, TextArea, TextInput } from '../../ui/inputs'
import { Empty } from '../../ui/notice'
import { positiveIn } from '../../ui/number-text'
import { goTo } from '../../ui/place'
import { Split } from '../../ui/split'
import { toast } from '../../ui/toast'
import { useCommandKey } from '../../ui/use-key'
import { startReplay } from '../replay/start-dialog'
import { loadSessions } from '../session/store'
import { useSettings } from '../settings/store'
import { chooseModel } from './model-dialog'
import { useAgent } from './store'
import { RunTree } from './tree'

async function replay(): Promise<void> {
  const saved = await call('agent.save')
  const [path] = saved
  await loadSessions()
  if (path === undefined) return
  if (saved.length > 1) toast('info', `The run is saved as ${countOf(saved.length, 'session')}, one for each server.`)
  goTo({ kind: 'session', path })
  startReplay(path)
}

export function Playground(): ReactNode {
  const model = useSettings(({ settings }) => settings?.model)
  const { nodes, task, mode, mostSteps, isAllowed } = useAgent()
  const isRunning = nodes[0]?.state === 'running'
  const canStart = model !== undefined && task.trim() !== '' && !isRunning
  const start = async (): Promise<void> => {
    if (canStart)
      await call('agent.run', { task, mode, isAllowed, mostSteps: positiveIn(mostSteps, 'The step limit') ?? 1 })
  }
  useCommandKey('Enter', () => void start())
  if (!model)
    return (
      <Empty title="Let a model try your servers">
        Give it a task, and watch which tools it picks and what it sends. Any OpenAI-compatible endpoint or Anthropic
        will do.
        <Button look="primary" onClick={chooseModel}>
          Choose a model…
        </Button>
      </Empty>
    )
  return (
    <Split id="agent" sizes={['36%', '64%']}>
      <div className="pane">
        <div className="scroll padded stack">
          <Labelled label="Task">
            <TextArea className="task" value={task} onChange={(next) => useAgent.setState({ task: next })} />
          </Labelled>
          <div className="row agent-options">
            <Labelled label="Mode">
              <Select
                value={mode}
                options={[
                  ['all tools', 'With all tools'],
                  ['search', 'Through the index'],
                  ['orchestrated', 'Orchestrated'],
                ]}
                onChange={(next) => useAgent.setState({ mode: next })}
              />
            </Labelled>
            <Labelled label="Step limit">
              <TextInput value={mostSteps} onChange={(next) => useAgent.setState({ mostSteps: next })} />
            </Labelled>
          </div>
          <Check checked={isAllowed} onChange={(next) => useAgent.setState({ isAllowed: next })}>
            Allow every call without asking
          </Check>
        </div>
        <div className="bar footer">
          {isRunning ? (
            <Button onClick={() => void call('jobs.stop', 'agent')}>Stop</Button>
          ) : (
            <Button look="primary" disabled={!canStart} onClick={() => void start()}>
              Start <kbd aria-hidden>{MODIFIER} ↵</kbd>
            </Button>
          )}
          <span className="muted ellipsis spacer" title={model.url}>
            {model.name}
          </span>
          <Button look="quiet" onClick={chooseModel}>
            Model…
          </Button>
        </div>
      </div>
      <section className="pane" aria-label="Agent run">
        {nodes.length === 0 ? (
          <Empty>The model’s plan, calls and answer appear here.</Empty>
        ) : (
          <RunTree nodes={nodes} />
        )}
        {!isRunning && nodes.some(({ frame }) => frame) && (
          <div className="bar footer">
            <Button onClick={() => void replay()}>Replay without the model…</Button>
          </div>
        )}
      </section>
    </Split>
  )
}
