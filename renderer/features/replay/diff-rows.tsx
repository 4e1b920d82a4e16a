import { type ReactNode, useEffect, useRef } from 'react'
import { countOf } from '@shared/format'
import type { DiffPiece, DiffRow } from '@shared/ipc/replay'
import type { RuleUse } from '@shared/replay'
import type { RunState } from './store'

const DEEPEST = 16

function titleOf({ mark, rule }: DiffPiece, rules: RuleUse[] = []): string | undefined {
  if (mark === 'rule') return `Excused by rule ${rule}. ${rules.find((use) => use.rule === rule)?.description ?? ''}`
  if (mark === 'trust') return 'Taken on trust: no rule says that it varies.'
  if (mark === 'redaction') return 'Redacted in the session, so only its type is compared.'
  return mark === 'link' ? 'An id from an earlier answer. It is compared with the new one.' : undefined
}

/** Both sides are in one table, so that they stay level when a line wraps on one side. */
export function DiffRows({ rows, run }: { rows: DiffRow[]; run: RunState }): ReactNode {
  const host = useRef<HTMLDivElement>(null)
  useEffect(() => {
    const rowWith = (selector: string): HTMLElement | null | undefined =>
      host.current?.querySelector(selector)?.closest('tr')
    const first = rowWith('.is-changed') ?? rowWith('[class^=piece-]')
    host.current?.scrollTo({ top: (first?.offsetTop ?? 0) - host.current.clientHeight / 2 })
  }, [rows])
  const cell = (half: DiffRow['before'], side: string): ReactNode => (
    <td
      className={`mono wrapped ${half ? side : ''}`}
      style={{ paddingLeft: `${Math.min(half?.depth ?? 0, DEEPEST) * 1.5 + 3.5}ch` }}
    >
      {half?.pieces.map((piece, at) => (
        <span key={at} className={piece.mark && `piece-${piece.mark}`} title={titleOf(piece, run.report?.rules)}>
          {piece.text}
        </span>
      ))}
    </td>
  )
  return (
    <div ref={host} className="scroll diff-rows" role="group" aria-label="Differences" tabIndex={0}>
      <table>
        <thead>
          <tr>
            <th>Recorded</th>
            <th className="ellipsis">{run.request ? 'Now' : run.against}</th>
          </tr>
        </thead>
        <tbody>
          {rows.map(({ before, after, isChanged, folded }, at) =>
            folded ? (
              <tr key={at}>
                <td colSpan={2} className="mono muted is-folded">
                  {countOf(folded, 'line')} not shown
                </td>
              </tr>
            ) : (
              <tr key={at} className={isChanged ? 'is-changed' : undefined}>
                {cell(before, 'before')}
                {cell(after, 'after')}
              </tr>
            ),
          )}
        </tbody>
      </table>
    </div>
  )
}
