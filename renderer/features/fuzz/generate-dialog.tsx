import type { ReactNode } from 'react'
import { create } from 'zustand'
import { countOf, oneLine } from '@shared/format'
import { FAULT_TITLES, type FoundFault, type GenerateResult, type TestedTool } from '@shared/generate'
import type { SavedServer } from '@shared/server'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { closeDialog, Dialog, showDialog } from '../../ui/dialog'
import { Facts } from '../../ui/facts'
import { bindTo } from '../../ui/fields'
import { Checkbox, TextInput } from '../../ui/inputs'
import { JobProgress } from '../../ui/job-progress'
import { Notice } from '../../ui/notice'
import { VerdictLabel, VerdictNotice } from '../../ui/verdict'
import { useProject } from '../scenario/store'
import { showSession } from '../session/store'
import { NO_TOOLS, ToolChoice } from './tool-choice'

const BLANK = { choice: NO_TOOLS, runs: '100', seed: '', writesScenarios: false }
const STATUSES = { passed: 'passed', failed: 'failed', 'not-tested': 'inconclusive' } as const

/** Each server's choices and last result outlast the dialog, so that the user can look at the traffic and come back. */
const useForms = create<Partial<Record<string, typeof BLANK & { result?: GenerateResult }>>>(() => ({}))

export function GenerateDialog({ server: { id, name } }: { server: SavedServer }): ReactNode {
  const { folder } = useProject()
  const form = useForms((forms) => forms[id])
  const { choice, runs, seed, writesScenarios } = form ?? BLANK
  const { tools, args } = choice
  const bind = bindTo(form ?? BLANK, (changed) => useForms.setState({ [id]: changed }))
  const out = folder && `${folder}/wirescope-faults`
  const run = async (): Promise<void> => {
    const result = await call('generate.run', id, {
      tools,
      arguments: args.trim() || undefined,
      runs: Number(runs),
      seed: seed === '' ? undefined : Number(seed),
      out: writesScenarios ? out : undefined,
    })
    useForms.setState({ [id]: { ...BLANK, ...form, result } })
    showResult(result)
  }
  const last = form?.result
  return (
    <Dialog
      title={`Test ${name} with generated inputs`}
      width={720}
      footer={
        <>
          {last && <Button onClick={() => showResult(last)}>Last result</Button>}
          <JobProgress name="generate" hasStop />
        </>
      }
      submit={{ label: 'Call the tools', run, isDisabled: tools.length === 0 }}
    >
      <p className="muted">Valid and invalid arguments are made from each tool’s schema.</p>
      <ToolChoice serverId={id} {...bind('choice')} />
      <div className="columns">
        <TextInput label="Runs for each tool" type="number" required min={1} max={100_000} {...bind('runs')} />
        <TextInput label="Seed" type="number" min={0} max={2 ** 31 - 1} placeholder="a random one" {...bind('seed')} />
      </div>
      <Checkbox checked={writesScenarios} disabled={!out} onChange={bind('writesScenarios').onChange}>
        Write a scenario for each fault {out ? `into ${out}` : '(needs an open project folder)'}
      </Checkbox>
      {tools.length > 0 && (
        <Notice tone="warn">
          This calls <code>{tools.join(', ')}</code> <strong>for real</strong>: up to{' '}
          {countOf(tools.length * Number(runs), 'time')} with generated inputs, plus a few control calls, and more to
          shrink each fault. Whatever a call writes, sends or deletes is not undone.
        </Notice>
      )}
    </Dialog>
  )
}

function showResult({ verdict, seed, session, tools }: GenerateResult): void {
  const showTraffic = (): Promise<void> => showSession(session).then(closeDialog)
  const footer = <Button onClick={showTraffic}>Show the traffic</Button>
  showDialog(
    <Dialog title="What the generated inputs found" width={720} footer={footer}>
      <VerdictNotice verdict={verdict} summary={`The seed ${seed} makes these inputs again.`} />
      {tools.map((tool) => (
        <ToolOutcome key={tool.tool} {...tool} />
      ))}
    </Dialog>,
  )
}

function ToolOutcome({ tool, outcome, hasBadControl, sent, accepted, faults }: TestedTool): ReactNode {
  return (
    <section className="card stack" aria-label={tool} tabIndex={0}>
      <div className="row">
        <code className="ellipsis">{tool}</code>
        <VerdictLabel verdict={{ status: STATUSES[outcome] }} />
        <small className="muted">
          {hasBadControl
            ? 'Give arguments that work, and run it again.'
            : `Sent ${sent.valid} valid inputs (${accepted} accepted), ${sent.invalid} invalid and ${sent.doubtful} doubtful.`}
        </small>
      </div>
      {faults.map((fault, at) => (
        <Fault key={at} {...fault} />
      ))}
    </section>
  )
}

function Fault({ kind, message, stderr, calls, reproduced, shrunk, scenario }: FoundFault): ReactNode {
  const sent = calls.map(({ args, validity }) => `${oneLine(args, 2000)} (${validity})`)
  return (
    <Facts
      className="quoted"
      rows={[
        [FAULT_TITLES[kind], reproduced ? message : `${message} It did not come again after a restart.`],
        [shrunk ? 'Smallest arguments' : 'Arguments', <pre key="arguments">{sent.join('\n')}</pre>],
        ['Its stderr', stderr && <pre>{stderr}</pre>],
        ['Scenario', scenario],
      ]}
    />
  )
}
