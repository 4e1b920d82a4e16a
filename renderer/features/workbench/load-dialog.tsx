import { type ReactNode, useEffect, useState } from 'react'
import { create } from 'zustand'
import { messageOf } from '@shared/errors'
import { countOf, formatDuration, formatNumber } from '@shared/format'
import { latencyOf, LOAD_LIMITS, type LoadProgress } from '@shared/hub'
import type { ListItem } from '@shared/ipc/connections'
import type { JsonText } from '@shared/json/text'
import { call, on } from '../../bridge'
import { Button } from '../../ui/button'
import { Chart } from '../../ui/chart'
import { Dialog } from '../../ui/dialog'
import { parsePositive } from '../../ui/fields'
import { TextInput } from '../../ui/inputs'
import { stopJob } from '../../ui/job-progress'
import { Notice } from '../../ui/notice'

const useLoad = create<{ progress?: LoadProgress; isRunning: boolean }>(() => ({ isRunning: false }))

on('load.progress', (progress) => useLoad.getState().isRunning && useLoad.setState({ progress }))

const stop = (): void => stopJob('load')

function stopAndForget(): void {
  stop()
  useLoad.setState({ progress: undefined, isRunning: false })
}

interface LoadDialogProps {
  serverId: string
  item: ListItem
  method: string
  params: JsonText
}

export function LoadDialog({ serverId, item, method, params }: LoadDialogProps): ReactNode {
  const [count, setCount] = useState('100')
  const [concurrency, setConcurrency] = useState('4')
  const [problem, setProblem] = useState<string>()
  const { progress, isRunning } = useLoad()
  useEffect(() => stopAndForget, [])
  const start = async (): Promise<void> => {
    setProblem(undefined)
    useLoad.setState({ progress: undefined, isRunning: true })
    try {
      const calls = parsePositive(count, 'The count') ?? 1
      const lanes = parsePositive(concurrency, 'The concurrency') ?? 1
      const ended = await call('load.run', serverId, method, params, calls, lanes)
      if (useLoad.getState().isRunning) useLoad.setState({ progress: ended })
    } catch (error) {
      setProblem(messageOf(error))
    }
    useLoad.setState({ isRunning: false })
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
        <TextInput label="Calls" hint={`Up to ${formatNumber(LOAD_LIMITS.count)}`} value={count} onChange={setCount} />
        <TextInput
          label="At a time"
          hint={`Up to ${LOAD_LIMITS.concurrency}`}
          value={concurrency}
          onChange={setConcurrency}
        />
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
