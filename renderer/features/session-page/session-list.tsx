import { ChevronDown, ChevronRight, FolderOpen, Repeat } from 'lucide-react'
import { type KeyboardEvent, type ReactNode, useMemo, useState } from 'react'
import { countOf, formatBytes, formatMoment } from '@shared/format'
import { groupSessions, type SessionGroup } from '@shared/session-groups'
import type { SessionSummary } from '@shared/sessions'
import { IconButton } from '../../ui/button'
import { ListBox } from '../../ui/list-box'
import { type MenuItem, showMenuAt } from '../../ui/menu'
import { goTo, usePlace } from '../../ui/place'
import { VerdictLabel } from '../../ui/verdict'
import { useServers } from '../client/store'
import { pickFiles } from '../import/open'
import { useMocks } from '../mock/store'
import { useReplay } from '../replay/store'
import { formatShortTime, useSessions } from '../session/store'
import { useTaps } from '../tap/store'
import { deleteOthersItem, sessionMenu } from './session-menu'

interface Row {
  session: SessionSummary
  group: SessionGroup
  isOpen: boolean
}

const hasFold = ({ session, group }: Row): boolean => session === group.session && group.others.length > 0

const isReplays = ({ session, others }: SessionGroup): boolean => others[0]?.replayOf === session.path

const describeOthers = (group: SessionGroup): string =>
  countOf(group.others.length, isReplays(group) ? 'replay' : 'earlier session')

const menuOf = (row: Row): MenuItem[] => [
  ...sessionMenu(row.session),
  hasFold(row) && deleteOthersItem(row.group.others, describeOthers(row.group)),
]

/** A group gets a new head with each restart, so it is known by its oldest session. */
const keyOf = ({ session, others }: SessionGroup): string => (others.at(-1) ?? session).path

export function SessionList(): ReactNode {
  const { list } = useSessions()
  const live = useTaps((taps) => taps.live)
  const place = usePlace()
  const shown = place.kind === 'session' ? place.path : undefined
  const [opened, setOpened] = useState<ReadonlySet<string>>(new Set())
  const groups = useMemo(() => groupSessions((list ?? []).filter(({ path }) => !live.includes(path))), [list, live])
  const rows = groups.flatMap((group): Row[] => {
    const isOpen = opened.has(keyOf(group)) || group.others.some(({ path }) => path === shown)
    return [group.session, ...(isOpen ? group.others : [])].map((session) => ({ session, group, isOpen }))
  })
  const selected = rows.find(({ session }) => session.path === shown)

  const setOpen = (group: SessionGroup, isOpen: boolean): void => {
    setOpened(new Set([...[...opened].filter((key) => key !== keyOf(group)), ...(isOpen ? [keyOf(group)] : [])]))
    if (!isOpen && selected?.group === group) goTo({ kind: 'session', path: group.session.path })
  }
  const onKeyDown = ({ key }: KeyboardEvent): void => {
    if (selected && (key === 'ArrowRight' || key === 'ArrowLeft')) setOpen(selected.group, key === 'ArrowRight')
  }
  return (
    <section className="sessions" onKeyDown={onKeyDown}>
      <header className="row">
        <h2>Sessions</h2>
        <IconButton icon={FolderOpen} label="Open a file" onClick={() => pickFiles()} />
      </header>
      {rows.length === 0 ? (
        <p className="muted">Every connection is recorded here.</p>
      ) : (
        <ListBox
          label="Sessions"
          items={rows}
          selected={selected}
          onSelect={({ session: { path } }) => goTo({ kind: 'session', path })}
          onMenu={(event, row) => showMenuAt(event, menuOf(row))}
        >
          {(row) => (
            <>
              {hasFold(row) && <Fold {...row} onChange={(isOpen) => setOpen(row.group, isOpen)} />}
              <Name {...row} />
              <StatusLabel session={row.session} />
            </>
          )}
        </ListBox>
      )}
    </section>
  )
}

function Name({ session, group, isOpen }: Row): ReactNode {
  const isUnder = session !== group.session
  const { name, kind, startedAt, size } = session
  return (
    <>
      {isUnder && <span className="session-indent" />}
      {kind === 'replay' && <Repeat className="muted" role="img" aria-label="a replay of" />}
      <span className="ellipsis" title={`${name}\n${formatMoment(startedAt)} · ${formatBytes(size)}`}>
        <span>{name}</span>
        {!isUnder && !isOpen && group.others.length > 0 && <span className="muted"> +{group.others.length}</span>}
      </span>
    </>
  )
}

/** This is not a button, because an option of a list may not hold one. The arrow keys fold and unfold too. */
function Fold({ group, isOpen, onChange }: Row & { onChange: (isOpen: boolean) => void }): ReactNode {
  const Icon = isOpen ? ChevronDown : ChevronRight
  const label = `${isOpen ? 'Hide' : 'Show'} ${describeOthers(group)}`
  return (
    <span
      className="row session-fold muted"
      role="img"
      aria-label={label}
      title={`${label} (${isOpen ? '←' : '→'})`}
      onClick={(event) => {
        event.stopPropagation()
        onChange(!isOpen)
      }}
    >
      <Icon />
    </span>
  )
}

function StatusLabel({ session }: { session: SessionSummary }): ReactNode {
  const { path, problem, startedAt } = session
  const report = useReplay(({ runs }) => runs[path]?.report)
  const isMocked = useMocks((mocks) => mocks.some((mock) => mock.path === path))
  const isLive = useServers(({ states }) =>
    Object.values(states).some((state) => state?.session === path && state.phase === 'connected'),
  )
  if (problem) return <small className="bad">unreadable</small>
  if (isMocked) return <small className="ok">mocking</small>
  if (report)
    return (
      <VerdictLabel verdict={report.verdict} label={report.counts.changed > 0 && `${report.counts.changed} changed`} />
    )
  return <small className="muted">{isLive ? 'live' : formatShortTime(startedAt)}</small>
}
