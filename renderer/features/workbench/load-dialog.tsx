import { type ReactNode, useEffect, useState } from 'react'
import { messageOf } from '@shared/errors'
import { countOf, formatDuration, formatNumber } from '@shared/format'
import { latencyOf, LOAD_LIMITS, type LoadProgress } from '@shared/hub'
import type { ListItem } from '@shared/ipc/connections'
import type { JsonText } from '@shared/json/text'
import { call, on } from '../../bridge'
import { Button } from '../../ui/button'
import { Chart } from '../../ui/chart'
import { Dialog } from '../../ui/dialog'
import { bindTo, parsePositive } from '../../ui/fields'
import { TextInput } from '../../ui/inputs'
import { stopJob } from '../../ui/job-progress'
import { Notice } from '../../ui/notice'

const stop = (): void => stopJob('load')

interface LoadDialogProps {
  serverId: string
  item: ListItem
  method: string
  params: JsonText
}

export function LoadDialog({ serverId, item, method, params }: LoadDialogProps): ReactNode {
  const [limits, setLimits] = useState({ count: '100', concurrency: '4' })
  const bind = bindTo(limits, setLimits)
  const [progress, setProgress] = useState<LoadProgress>()
  const [problem, setProblem] = useState<string>()
  const [isRunning, setRunning] = useState(false)
  useEffect(() => (isRunning ? on('load.progress', setProgress) : undefined), [isRunning])
  useEffect(() => stop, [])
  const start = async (): Promise<void> => {
    setProblem(undefined)
    setProgress(undefined)
    setRunning(true)
    try {
      const calls = parsePositive(limits.count, 'The count') ?? 1
      const lanes = parsePositive(limits.concurrency, 'The concurrency') ?? 1
      setProgress(await call('load.run', serverId, method, params, calls, lanes))
    } catch (error) {
      setProblem(messageOf(error))
    }
    setRunning(false)
  }
  return (
    <Dialog
      title={`Load run of ${item.id}`}
      width={640}
      footer={
        <Button look={isRunning ? undefined : 'primary'} onClick={isRunning ? stop : start}>
          {isRunning ? 'Stop' : 'Start'}
        </Button>
      }
    >
      {method === 'tools/call' && item.effect !== 'read-only' && (
        <Notice tone="warn">
          This tool does not say that it is read-only. Whatever it does, it will do each time.
        </Notice>
      )}
      <div className="columns">
        <TextInput label="Calls" hint={`Up to ${formatNumber(LOAD_LIMITS.count)}`} {...bind('count')} />
        <TextInput label="At a time" hint={`Up to ${LOAD_LIMITS.concurrency}`} {...bind('concurrency')} />
      </div>
      {problem && <Notice tone="bad">{problem}</Notice>}
      {progress && <Outcome progress={progress} />}
    </Dialog>
  )
}

function Outcome({ progress: { latencies, errors, tookMs } }: { progress: LoadProgress }): ReactNode {
  const { calls, p50 = 0, p95 = 0, p99 = 0 } = latencyOf(latencies, latencies.length, errors)
  const percentiles = Object.entries({ p50, p95, p99 }).map(([name, ms]) => `${name} ${formatDuration(ms)}`)
  const rate = `${formatNumber(Math.round((calls / (tookMs || 1)) * 10_000) / 10)} a second`
  return (
    <>
      <p role="status">
        {[countOf(calls, 'answer'), countOf(errors, 'error'), rate, ...(calls > 0 ? percentiles : [])].join(' · ')}
      </p>
      <Chart
        label="Latency"
        xLabel="Answer"
        xs={latencies.map((_, at) => at + 1)}
        format={formatDuration}
        lines={[{ label: 'took', color: 'accent', ys: latencies }]}
      />
    </>
  )
}
