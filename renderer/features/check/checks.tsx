import { CircleX, Info, TriangleAlert } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { CheckReport, Finding } from '@shared/checks'
import { countOf, formatNumber } from '@shared/format'
import { prettyJson } from '@shared/json/format'
import { presentVerdict } from '@shared/verdict'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { EvidenceList } from '../../ui/diagnosis'
import { showDialog } from '../../ui/dialog'
import { DiffEditor } from '../../ui/editor'
import { Facts } from '../../ui/facts'
import { Truncated } from '../../ui/layout'
import { ListPane } from '../../ui/list-box'
import { Menu } from '../../ui/menu'
import { Empty } from '../../ui/notice'
import { Link } from '../../ui/remote'
import { Split } from '../../ui/split'
import { save } from '../../ui/toast'
import { useLoaded } from '../../ui/use-loaded'
import { VerdictNotice } from '../../ui/verdict'
import { reloadViews, revealRow, useTrafficKey } from '../traffic/store'
import { HostsDialog } from './hosts-dialog'

const LOOKS = { error: [CircleX, 'bad'], warning: [TriangleAlert, 'warn'], note: [Info, 'muted'] } as const

/** The findings of the session whose traffic is in view. They are loaded again as its traffic grows. */
export function useChecks(session: string | undefined): CheckReport | undefined {
  const { value } = useLoaded(useTrafficKey(session), () =>
    session === undefined ? undefined : call('checks.report', session),
  )
  return value?.session === session ? value : undefined
}

/** The failures that are not findings, such as a list that failed or a server that died. */
const otherFailures = ({ verdict, findings }: CheckReport): string[] =>
  verdict.failures.filter((failure) => !findings.some(({ message }) => message === failure))

/** For a tab's badge: the errors and warnings, or else what keeps the checks from passing. It is never zero. */
export function countProblems(report: CheckReport | undefined): number | undefined {
  if (!report) return undefined
  const { findings, verdict } = report
  const serious = findings.filter(({ severity }) => severity !== 'note')
  return serious.length || new Set([...verdict.failures, ...verdict.unexamined]).size || undefined
}

async function mute(server: string, rule: string, isMuted: boolean): Promise<void> {
  await call('checks.mute', server, rule, isMuted)
  reloadViews()
}

export function Checks({ session, children }: { session: string | undefined; children?: ReactNode }): ReactNode {
  const report = useChecks(session)
  const [wanted, setWanted] = useState<string>()
  if (!report) return <Empty>Reading the session…</Empty>
  const { findings, server, muted, verdict } = report
  const { passed } = presentVerdict(verdict)
  const summary = passed ? `No error in ${verdict.examined.join(', ')}.` : undefined
  const withoutFindings = passed ? 'No findings so far' : 'Not all could be checked'
  const saveSarif = async (): Promise<void> => save(`${server}.sarif`, await call('checks.sarif', report.session))
  const showHosts = (): void => showDialog(<HostsDialog session={report.session} />)
  const keyOf = ({ rule, subject }: Finding): string => `${rule} ${subject}`
  const chosen = findings.find((finding) => keyOf(finding) === wanted) ?? findings[0]
  return (
    <>
      <div className="bar">
        <h2 className="ellipsis spacer">{chosen ? countOf(findings.length, 'finding') : withoutFindings}</h2>
        {muted.length > 0 && (
          <Menu
            look="quiet"
            label={`${muted.length} muted`}
            items={muted.map((rule) => ({ label: `Unmute ${rule}`, run: () => mute(server, rule, false) }))}
          />
        )}
        <Button look="quiet" onClick={saveSarif}>
          Save as SARIF
        </Button>
        <Button title="What each host does to these tools" onClick={showHosts}>
          Hosts…
        </Button>
        {children}
      </div>
      <div className="stack banners">
        <VerdictNotice verdict={verdict} problems={otherFailures(report)} summary={summary} />
      </div>
      {chosen ? (
        <Split id="checks" sizes={['31%', '47%', '22%']}>
          <ListPane
            label="Findings"
            items={findings}
            selected={chosen}
            onSelect={(finding) => setWanted(keyOf(finding))}
          >
            {(finding) => <FindingRow {...finding} />}
          </ListPane>
          <FindingView finding={chosen} report={report} />
          <Costs session={report.session} />
        </Split>
      ) : (
        <Costs session={report.session} />
      )}
    </>
  )
}

function FindingRow({ rule, severity, message, count }: Finding): ReactNode {
  const [Icon, tone] = LOOKS[severity]
  return (
    <>
      <Icon className={tone} role="img" aria-label={severity} />
      <span className="ellipsis" title={message}>
        <code>{rule}</code> <span className="muted">{message}</span>
      </span>
      {count > 1 && <small className="muted">×{formatNumber(count)}</small>}
    </>
  )
}

function FindingView({ finding, report: { session, server } }: { finding: Finding; report: CheckReport }): ReactNode {
  const { rule, severity, message, consequence, fix, link, row, diff, evidence = [] } = finding
  return (
    <section className="pane" aria-label="Finding">
      <div className="bar">
        <Truncated as="h2" className="mono" text={rule} />
        <span className={`badge ${LOOKS[severity][1]}`}>{severity}</span>
        <span className="spacer" />
        {row !== undefined && <Button onClick={() => revealRow({ session, index: row })}>Show the frame</Button>}
        <Button look="quiet" title={`Mute this check for ${server}`} onClick={() => mute(server, rule, true)}>
          Mute
        </Button>
      </div>
      <div className="scroll padded stack">
        <p className="description">{message}</p>
        {diff && (
          <div className="pane" style={{ flex: 'none', height: 200 }}>
            <DiffEditor before={prettyJson(diff.before)} after={prettyJson(diff.after)} />
          </div>
        )}
        <Facts
          rows={[
            ['Fix', fix],
            ['Evidence', evidence.length > 0 && <EvidenceList key="evidence" evidence={evidence} />],
            ['Effect', consequence],
            ['Spec', <Link key={link} url={link} />],
          ]}
        />
      </div>
    </section>
  )
}

function Costs({ session }: { session: string }): ReactNode {
  const { value: costs } = useLoaded(useTrafficKey(session), () => call('checks.costs', session))
  if (!costs?.tools.length) return <Empty>{costs ? 'No tools were listed.' : 'Counting tokens…'}</Empty>
  return (
    <section className="pane" aria-label="Token cost">
      <div className="bar">
        <h2 className="ellipsis" title="An estimate, with the o200k tokenizer">
          About {countOf(costs.total, 'token')}
        </h2>
      </div>
      <ListPane label="Tokens by tool" items={costs.tools}>
        {({ name, tokens }) => (
          <>
            <Truncated className="mono" text={name} />
            <small className="muted">{formatNumber(tokens)}</small>
          </>
        )}
      </ListPane>
    </section>
  )
}
