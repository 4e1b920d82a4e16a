/** What Learn is about to do to a server, said before it does any of it. */
import type { ReactNode } from 'react'
import { setupLine } from '@shared/command-line'
import { countOf, formatNumber } from '@shared/format'
import type { RunRequest } from '@shared/ipc/replay'
import type { StepSummary } from '@shared/ipc/viewer'
import { LEARN_RUNS } from '@shared/replay'
import { Notice } from '../../ui/notice'
import { ServerFacts } from '../client/server-facts'
import { useSessions } from '../session/store'

const MOST_TOOLS = 30

export const RUN_RANGE = `${LEARN_RUNS.least} to ${LEARN_RUNS.most}`

export function LearnPlan({ request, steps }: { request: RunRequest; steps: StepSummary[] }): ReactNode {
  const { path, server, only } = request
  const notes = useSessions((sessions) => sessions.notes[path])
  const taken = steps.filter(({ number }) => !notes?.steps[number]?.skip)
  const changing = [
    ...Map.groupBy(
      taken.filter(({ mayChange }) => mayChange),
      ({ name }) => name,
    ),
  ]
  const inAll = (count: number): string =>
    `${formatNumber(count * LEARN_RUNS.least)} to ${formatNumber(count * LEARN_RUNS.most)}`
  return (
    <>
      <p>
        Learn makes <strong>{RUN_RANGE} real runs</strong> of this session against <strong>{server.name}</strong>, to
        see what varies by itself. Each run has {countOf(taken.length, 'step')}
        {only && ', also those that you left out of the last replay'}. No rule is saved until you have seen it.
      </p>
      <div className="quoted">
        <ServerFacts server={server} />
      </div>
      {notes?.setup && (
        <p className="wrapped">
          Before each run: <code>{setupLine(notes.setup)}</code>
        </p>
      )}
      {changing.length === 0 ? (
        <p className="muted">The server says that none of these calls changes anything.</p>
      ) : (
        <Notice tone="warn">
          The calls are real. These may change things, since the server does not say that they only read:
          <ul className="changing-calls" aria-label="Calls that may change things">
            {changing.slice(0, MOST_TOOLS).map(([name, calls]) => (
              <li key={name}>
                <code>{name}</code>, {inAll(calls.length)} times{calls[0]?.mayDestroy && ', may be destructive'}
              </li>
            ))}
            {changing.length > MOST_TOOLS && <li>and {countOf(changing.length - MOST_TOOLS, 'more tool')}</li>}
          </ul>
        </Notice>
      )}
    </>
  )
}
