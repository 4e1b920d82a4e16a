import { type ReactNode, useState } from 'react'
import { type ProbeName, type ProbeRequest, type ProbeResult, PROBES } from '@shared/checks'
import type { SavedServer } from '@shared/server'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { Dialog, showDialog } from '../../ui/dialog'
import { toggled } from '../../ui/fields'
import { Checkbox, Select, TextInput } from '../../ui/inputs'
import { JobProgress } from '../../ui/job-progress'
import { Notice } from '../../ui/notice'
import { useLoaded } from '../../ui/use-loaded'
import { useConnection, useListed } from '../client/store'
import { Checks } from './checks'

const QUESTIONS: Record<ProbeName, string> = {
  arguments: 'Does it refuse missing, mistyped and out-of-range arguments?',
  paths: 'Does a path argument stay inside its root?',
  origin: 'Does it refuse a request from a foreign web page?',
  burst: 'Does a short burst meet a rate limit?',
}
const TONES = { passed: 'ok', found: 'warn', inconclusive: 'info' } as const

export function ServerChecks({ server }: { server: SavedServer }): ReactNode {
  const state = useConnection(server.id)
  const button = (
    <Button disabled={state?.phase !== 'connected'} onClick={() => showDialog(<ProbeDialog server={server} />)}>
      Probe…
    </Button>
  )
  return <Checks session={state?.session} actions={button} />
}

function ProbeDialog({ server }: { server: SavedServer }): ReactNode {
  const listed = useListed(server.id, 'tools')?.items ?? []
  const [probes, setProbes] = useState<ProbeName[]>([])
  const [tools, setTools] = useState<string[]>([])
  const [root, setRoot] = useState('')
  const [args, setArgs] = useState('')
  const request: ProbeRequest = { probes, tools, root, arguments: args.trim() || undefined }
  const { value, error, isCurrent } = useLoaded(JSON.stringify(request), () => call('probes.plan', server.id, request))

  const plan = value ?? []
  const run = async (): Promise<void> => {
    showDialog(<Results results={await call('probes.run', server.id, request)} />)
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
      <div className="columns">
        <Select<string>
          label="Add a tool"
          value=""
          options={[['', 'Choose…'], ...listed.map(({ id }) => id).filter((id) => !tools.includes(id))]}
          onChange={(tool) => setTools([...tools, tool])}
        />
        <TextInput
          label="Arguments to start from"
          className="mono"
          placeholder="a sample"
          value={args}
          onChange={setArgs}
        />
        {probes.includes('paths') && <TextInput label="Root folder" className="mono" value={root} onChange={setRoot} />}
      </div>
      {tools.map((tool) => (
        <Checkbox key={tool} checked onChange={() => setTools(toggled(tools, tool))}>
          <code>{tool}</code>
        </Checkbox>
      ))}
      {error && <Notice tone="info">{error}</Notice>}
      {plan.length > 0 && (
        <pre className="quoted" role="group" aria-label="What will be done">
          {plan.join('\n')}
        </pre>
      )}
    </Dialog>
  )
}

function Results({ results }: { results: ProbeResult[] }): ReactNode {
  return (
    <Dialog title="What the probes found" width={620}>
      {results.map(({ probe, tool, outcome, message }, at) => (
        <Notice key={at} tone={TONES[outcome]}>
          <strong>
            {[tool, probe].filter(Boolean).join(', ')}: {outcome === 'found' ? 'a finding' : outcome}.
          </strong>{' '}
          {message}
        </Notice>
      ))}
    </Dialog>
  )
}
