import { type ReactNode, useState } from 'react'
import { describeProbe, type ProbeName, type ProbeRequest, type ProbeResult, PROBES } from '@shared/checks'
import type { SavedServer } from '@shared/server'
import { verdictOf } from '@shared/verdict'
import { call } from '../../bridge'
import { Dialog, showDialog } from '../../ui/dialog'
import { toggled } from '../../ui/fields'
import { Checkbox, TextInput } from '../../ui/inputs'
import { JobProgress } from '../../ui/job-progress'
import { Notice } from '../../ui/notice'
import { useLoaded } from '../../ui/use-loaded'
import { VerdictNotice } from '../../ui/verdict'
import { NO_TOOLS, ToolChoice } from './tool-choice'

const QUESTIONS: Record<ProbeName, string> = {
  arguments: 'Does it refuse missing, mistyped and out-of-range arguments?',
  paths: 'Does a path argument stay inside its root?',
  origin: 'Does it refuse a request from a foreign web page?',
  burst: 'Does a short burst meet a rate limit?',
}

export function ProbeDialog({ server }: { server: SavedServer }): ReactNode {
  const [probes, setProbes] = useState<ProbeName[]>([])
  const [choice, setChoice] = useState(NO_TOOLS)
  const [root, setRoot] = useState('')
  const request: ProbeRequest = { probes, root, tools: choice.tools, arguments: choice.args.trim() || undefined }
  const { value, error, isCurrent } = useLoaded(JSON.stringify(request), () => call('probes.plan', server.id, request))

  const plan = value ?? []
  const run = async (): Promise<void> => {
    const results = await call('probes.run', server.id, request)
    showDialog(
      <Dialog title="What the probes found" width={620}>
        {results.map((result, at) => (
          <Outcome key={at} {...result} />
        ))}
      </Dialog>,
    )
  }
  return (
    <Dialog
      title={`Probe ${server.name}`}
      width={720}
      footer={<JobProgress name="probes" />}
      submit={{ label: 'Run the probes', run, isDisabled: plan.length === 0 || !isCurrent }}
    >
      <p className="muted">
        Probes make real calls. Use them on a server of your own, and on tools that are safe to call wrongly.
      </p>
      {PROBES.filter((probe) => probe !== 'origin' || server.transport !== 'stdio').map((probe) => (
        <Checkbox key={probe} checked={probes.includes(probe)} onChange={() => setProbes(toggled(probes, probe))}>
          {QUESTIONS[probe]}
        </Checkbox>
      ))}
      <ToolChoice serverId={server.id} value={choice} onChange={setChoice} />
      {probes.includes('paths') && <TextInput label="Root folder" className="mono" value={root} onChange={setRoot} />}
      {error && <Notice tone="info">{error}</Notice>}
      {plan.length > 0 && (
        <pre className="quoted" role="group" aria-label="What will be done">
          {plan.join('\n')}
        </pre>
      )}
    </Dialog>
  )
}

function Outcome({ outcome, message, ...probe }: ProbeResult): ReactNode {
  const said = `${describeProbe(probe)}: ${message}`
  if (outcome === 'passed') return <VerdictNotice verdict={verdictOf({ examined: [said] })} summary={said} />
  return <VerdictNotice verdict={verdictOf(outcome === 'found' ? { failures: [said] } : { unexamined: [said] })} />
}
