import { type ReactNode, useEffect, useState } from 'react'
import type { CheckResult } from '@shared/checks'
import { countOf } from '@shared/format'
import { describeSource, HOST_NAMES, type HostName, HOSTS, isModelApi } from '@shared/hosts'
import type { SavedServer } from '@shared/server'
import { answerOf, type HostFact, hostOfConfig, type Obstacle, type Trial } from '@shared/trials'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { DataTable } from '../../ui/data-table'
import { EvidenceList } from '../../ui/diagnosis'
import { closeDialog, Dialog } from '../../ui/dialog'
import { Select } from '../../ui/inputs'
import { stopJob } from '../../ui/job-progress'
import { Notice } from '../../ui/notice'
import { goTo } from '../../ui/place'
import { Link } from '../../ui/remote'
import { useLoaded } from '../../ui/use-loaded'
import { isOpen, useConnection } from '../client/store'

const CHOICES = HOST_NAMES.filter((host) => !isModelApi(host)).map((host) => [host, HOSTS[host]] as const)
const TONES = { works: 'ok', fails: 'bad', unknown: 'warn' } as const
const USES: Record<HostFact['use'], string> = { run: 'carried out', judged: 'only judged', unused: 'not used' }
const MOST_TOOL_FINDINGS = 5

export function TrialDialog({ server }: { server: SavedServer }): ReactNode {
  const [host, setHost] = useState<HostName>(hostOfConfig(server.source?.path) ?? 'claude-desktop')
  const [round, setRound] = useState(0)
  const { value, error, isCurrent } = useLoaded(`${host} ${round}`, () => call('checks.trial', server.id, host))
  // A trial that nobody waits for any longer is stopped, so that the next can begin.
  useEffect(() => () => stopJob('trial'), [host])
  const trial = isCurrent ? value?.trials[0] : undefined
  const showSession = (path: string): void => {
    closeDialog()
    goTo({ kind: 'session', path })
  }
  const { session } = trial ?? {}
  return (
    <Dialog
      title={`Will ${server.name} work in…`}
      width={880}
      footer={session && <Button onClick={() => showSession(session)}>Show the trial’s traffic</Button>}
    >
      <div className="row">
        <Select aria-label="Host" className="trial-host" options={CHOICES} value={host} onChange={setHost} />
        <Button disabled={!isCurrent} onClick={() => setRound(round + 1)}>
          Try again
        </Button>
      </div>
      <section className="trial stack" aria-label="The trial" tabIndex={0}>
        {!isCurrent && <Notice tone="info">Starting it as Wirescope does, and then as {HOSTS[host]} does…</Notice>}
        {isCurrent && error && <Notice tone="bad">{error}</Notice>}
        {value && trial && <Answer server={server} result={value} trial={trial} />}
      </section>
    </Dialog>
  )
}

function Answer({ server, result, trial }: { server: SavedServer; result: CheckResult; trial: Trial }): ReactNode {
  const { host, outcome, cause, fix, proviso, tools, obstacles, facts } = trial
  const isConnected = isOpen(useConnection(server.id))
  const leading = obstacles.find((obstacle) => obstacle.cause === cause)
  const ofTools = result.findings.filter(({ tool, severity }) => tool !== undefined && severity !== 'note')
  const isObserved = facts.some(({ source }) => source.how === 'observed')
  return (
    <>
      <Notice tone={TONES[outcome]}>
        <p>
          <strong>
            It {answerOf(trial)} in {HOSTS[host]}.
          </strong>{' '}
          {cause ?? `It connects, and gets ${countOf(tools ?? 0, 'tool')}.`} {proviso}
        </p>
        <Remedy fix={fix} evidence={leading?.evidence} />
      </Notice>
      {isConnected && result.diagnosis && (
        <Notice tone="info">
          It is connected here too. If it can run only once at a time, disconnect and try again.
        </Notice>
      )}
      {obstacles
        .filter((obstacle) => obstacle !== leading)
        .map((obstacle) => (
          <Notice key={obstacle.name} tone={obstacle.isFatal ? 'bad' : 'warn'}>
            <p>{obstacle.cause}</p>
            <Remedy {...obstacle} />
          </Notice>
        ))}
      {outcome === 'works' && ofTools.length > 0 && (
        <Notice tone="warn">
          {ofTools.slice(0, MOST_TOOL_FINDINGS).map(({ subject, message }) => (
            <p key={subject}>{message}</p>
          ))}
          {ofTools.length > MOST_TOOL_FINDINGS && (
            <p>Hosts… on the Checks tab has {ofTools.length - MOST_TOOL_FINDINGS} more.</p>
          )}
        </Notice>
      )}
      <DataTable
        label={`Facts about ${HOSTS[host]}`}
        heads={['About', `What ${HOSTS[host]} does`, 'In this trial', 'Source']}
      >
        {facts.map(({ topic, says, use, source }) => (
          <tr key={topic}>
            <td>{topic}</td>
            <td className="trial-fact">{says}</td>
            <td className={use === 'unused' ? 'muted' : undefined}>{USES[use]}</td>
            <td className="trial-source">
              <Link url={source.url}>{describeSource(source)}</Link>
            </td>
          </tr>
        ))}
      </DataTable>
      <small className="muted">
        This is a prediction: Wirescope’s client played the host.{' '}
        {isObserved
          ? 'Facts that were “seen in a run” come from the real program.'
          : `These facts were only read, and ${HOSTS[host]} itself was never run.`}
      </small>
    </>
  )
}

function Remedy({ fix, evidence = [] }: Partial<Pick<Obstacle, 'fix' | 'evidence'>>): ReactNode {
  return (
    <>
      {fix && (
        <p>
          <strong>Fix:</strong> {fix}
        </p>
      )}
      <EvidenceList evidence={evidence} />
    </>
  )
}
