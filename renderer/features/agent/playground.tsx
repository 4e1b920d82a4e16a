import type { ReactNode } from 'react'
import { countOf } from '@shared/format'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { bindTo, parsePositive } from '../../ui/fields'
import { Checkbox, MODIFIER, Select, TextArea, TextInput } from '../../ui/inputs'
import { stopJob } from '../../ui/job-progress'
import { Truncated } from '../../ui/layout'
import { Empty } from '../../ui/notice'
import { Split } from '../../ui/split'
import { toast } from '../../ui/toast'
import { useCommandKey } from '../../ui/use-key'
import { startReplay } from '../replay/start-dialog'
import { showSession } from '../session/store'
import { useSettings } from '../settings/store'
import { chooseModel } from './model-dialog'
import { useAgent } from './store'
import { RunTree } from './tree'

async function replay(): Promise<void> {
  const saved = await call('agent.save')
  const [path] = saved
  if (path === undefined) return
  if (saved.length > 1) toast('info', `The run is saved as ${countOf(saved.length, 'session')}, one for each server.`)
  await showSession(path)
  startReplay(path)
}

export function Playground(): ReactNode {
  const model = useSettings(({ settings }) => settings?.model)
  const { nodes, ...request } = useAgent()
  const { task, mode, mostSteps, isAllowed } = request
  const bind = bindTo(request, (changed) => useAgent.setState(changed))
  const isRunning = nodes[0]?.state === 'running'
  const canStart = model !== undefined && task.trim() !== '' && !isRunning
  const start = async (): Promise<void> => {
    if (canStart)
      await call('agent.run', { task, mode, isAllowed, mostSteps: parsePositive(mostSteps, 'The step limit') ?? 1 })
  }
  useCommandKey('Enter', start)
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
          <TextArea label="Task" className="task" {...bind('task')} />
          <div className="row agent-options">
            <Select
              label="Mode"
              options={{ 'all tools': 'With all tools', search: 'Through the index', orchestrated: 'Orchestrated' }}
              {...bind('mode')}
            />
            <TextInput label="Step limit" {...bind('mostSteps')} />
          </div>
          <Checkbox checked={isAllowed} onChange={(next) => useAgent.setState({ isAllowed: next })}>
            Allow every call without asking
          </Checkbox>
        </div>
        <div className="bar footer">
          {isRunning ? (
            <Button onClick={() => stopJob('agent')}>Stop</Button>
          ) : (
            <Button look="primary" disabled={!canStart} onClick={start}>
              Start <kbd aria-hidden>{MODIFIER} ↵</kbd>
            </Button>
          )}
          <Truncated className="muted spacer" text={model.name} title={model.url} />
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
            <Button onClick={replay}>Replay without the model…</Button>
          </div>
        )}
      </section>
    </Split>
  )
}
