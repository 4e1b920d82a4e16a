import { CircleX, Info, TriangleAlert } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { CheckReport, Finding } from '@shared/checks'
import { countOf, formatNumber } from '@shared/format'
import { prettyJson } from '@shared/json/format'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { showDialog } from '../../ui/dialog'
import { DiffEditor } from '../../ui/editor'
import { Facts } from '../../ui/facts'
import { Truncated } from '../../ui/layout'
import { ListPane } from '../../ui/list-box'
import { Menu } from '../../ui/menu'
import { Empty } from '../../ui/notice'
import { Link } from '../../ui/remote'
import { Split } from '../../ui/split'
import { useLoaded } from '../../ui/use-loaded'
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

/** Counts the errors and warnings, for a tab's badge. */
export const countFindings = (report: CheckReport | undefined): number | undefined =>
  report?.findings.filter(({ severity }) => severity !== 'note').length || undefined

async function mute(server: string, rule: string, isMuted: boolean): Promise<void> {
  await call('checks.mute', server, rule, isMuted)
  reloadViews()
}

export function Checks({ session, actions }: { session: string | undefined; actions?: ReactNode }): ReactNode {
  const report = useChecks(session)
  const [wanted, setWanted] = useState<string>()
  if (!report) return <Empty>Reading the session…</Empty>
  const { findings, server, muted } = report
  const keyOf = ({ rule, subject }: Finding): string => `${rule} ${subject}`
  const chosen = findings.find((finding) => keyOf(finding) === wanted) ?? findings[0]
  return (
    <Split id="checks" sizes={['31%', '47%', '22%']}>
      <div className="pane">
        <div className="bar">
          <h2 className="ellipsis spacer">
            {findings.length === 0 ? 'No findings' : countOf(findings.length, 'finding')}
          </h2>
          {muted.length > 0 && (
            <Menu
              look="quiet"
              label={`${muted.length} muted`}
              items={muted.map((rule) => ({ label: `Unmute ${rule}`, run: () => mute(server, rule, false) }))}
            />
          )}
          <Button
            look="quiet"
            title="What each host does to these tools"
            onClick={() => showDialog(<HostsDialog session={report.session} />)}
          >
            Hosts…
          </Button>
          {actions}
        </div>
        <ListPane label="Findings" items={findings} selected={chosen} onSelect={(finding) => setWanted(keyOf(finding))}>
          {({ rule, severity, message, count }) => {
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
          }}
        </ListPane>
      </div>
      {chosen ? (
        <FindingView finding={chosen} report={report} />
      ) : (
        <Empty title="Nothing is wrong so far">
          Every frame is checked as it comes, so use the server and look here again.
        </Empty>
      )}
      <Costs session={report.session} />
    </Split>
  )
}

function FindingView({ finding, report: { session, server } }: { finding: Finding; report: CheckReport }): ReactNode {
  const { rule, severity, message, consequence, fix, link, row, diff } = finding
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
            ['Effect', consequence],
            ['Fix', fix],
            ['Spec', <Link key={link} url={link} />],
          ]}
        />
      </div>
    </section>
  )
}

function Costs({ session }: { session: string }): ReactNode {
  const { value: costs } = useLoaded(useTrafficKey(session), () => call('checks.costs', session))
  return (
    <section className="pane" aria-label="Token cost">
      <div className="bar">
        <h2 className="ellipsis" title="An estimate, with the o200k tokenizer">
          {costs ? `About ${countOf(costs.total, 'token')}` : 'Counting tokens…'}
        </h2>
      </div>
      {costs?.tools.length === 0 && <p className="padded muted">No tools were listed.</p>}
      <ListPane label="Tokens by tool" items={costs?.tools ?? []}>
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
