import { type ReactNode, useState } from 'react'
import { formatClock } from '@shared/format'
import { LOG_LEVELS } from '@shared/meta'
import { MODERN_REVISION } from '@shared/revisions'
import type { SavedServer } from '@shared/server'
import { call } from '../../bridge'
import { Checkbox, Select, TextInput } from '../../ui/inputs'
import { Empty } from '../../ui/notice'
import { VirtualList } from '../../ui/virtual-list'
import { useConnection } from '../client/store'
import { LinkedText, toneOfLevel } from '../result/linked-text'
import { selectRow } from '../traffic/store'
import { useTrafficView } from '../traffic/use-view'

export function Logs({ server }: { server: SavedServer }): ReactNode {
  const state = useConnection(server.id)
  const [query, setQuery] = useState('')
  const [hasStderr, setStderr] = useState(true)
  const [isFollowing, setFollowing] = useState(true)
  const { status, count, rowAt, onRange } = useTrafficView(
    'logs',
    state ? [state.session] : [],
    `method:notifications/message${hasStderr ? '|stderr' : ''} ${query}`,
    isFollowing,
  )
  return (
    <div className="pane">
      <div className="bar">
        <Select<string>
          className="fit"
          aria-label="Log level"
          disabled={state?.phase !== 'connected'}
          value={state?.logLevel ?? ''}
          options={[...(state?.logLevel ? [] : [['', 'Ask for a level…'] as const]), ...LOG_LEVELS]}
          onChange={(level) => call('connections.logLevel', server.id, level)}
        />
        <TextInput
          type="search"
          aria-label="Filter logs"
          placeholder="Filter logs"
          aria-invalid={status?.filterProblem !== undefined}
          title={status?.filterProblem}
          value={query}
          onChange={setQuery}
        />
        <Checkbox checked={hasStderr} onChange={setStderr}>
          stderr
        </Checkbox>
      </div>
      {count === 0 ? (
        <Empty>
          {query
            ? 'No line matches.'
            : `Nothing has been logged.${state?.greeting?.revision === MODERN_REVISION ? ' On this revision a server logs only during requests that ask for a level.' : ''}`}
        </Empty>
      ) : (
        <VirtualList
          role="log"
          aria-live="off"
          aria-label="Log lines"
          className="mono logs"
          count={count}
          rowHeight={20}
          isFollowing={isFollowing}
          onFollow={setFollowing}
          onRange={onRange}
          row={(at) => {
            const row = rowAt(at)
            if (!row) return <div key={at} className="ellipsis" />
            return (
              <div
                key={at}
                className={`ellipsis hoverable ${row.isAside ? 'muted' : toneOfLevel(row.level)}`}
                onClick={() => selectRow(row)}
              >
                <span className="muted">
                  {formatClock(row.time)} {row.from === 'stderr' && 'stderr '}
                </span>
                <LinkedText text={row.summary} session={row.session} />
              </div>
            )
          }}
        />
      )}
    </div>
  )
}
