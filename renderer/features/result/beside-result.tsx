/** What stands under a call's result: what a restart changed in it, and what the server wrote meanwhile. */
import { type ReactNode, useMemo } from 'react'
import { countOf } from '@shared/format'
import type { ConnectionState } from '@shared/ipc/connections'
import type { CallOutput, Presented } from '@shared/presented'
import { shortText } from '../../ui/doc-view'
import { fileName } from '../../ui/file-name'
import { differences } from './differences'
import { OutputLines } from './linked-text'

export function Output({ output, session }: { output: CallOutput; session: string | undefined }): ReactNode {
  const { lines, earlier } = output
  return (
    <details className="beside-result" aria-label="Output" open>
      <summary>While it ran: {countOf(lines.length + earlier, 'line')} of stderr and logs</summary>
      {earlier > 0 && <p className="muted">The first {countOf(earlier, 'line')} are in the traffic.</p>}
      <OutputLines lines={lines} session={session} />
    </details>
  )
}

/** The text of a result's blocks. Undefined if any block is not text, or is too long to be held in the window. */
function blockTextOf({ blocks }: Presented): string | undefined {
  const texts = blocks.map((block) => ('doc' in block ? shortText(block.doc) : undefined))
  return texts.length > 0 && !texts.includes(undefined) ? texts.join('\n') : undefined
}

/** Blocks of text are compared if they differ, since their line breaks are escapes in the JSON. */
function textsToCompare(previous: Presented, result: Presented): [string, string] | undefined {
  const [shownBefore, shown] = [previous, result].map(blockTextOf)
  if (shownBefore !== undefined && shown !== undefined && shownBefore !== shown) return [shownBefore, shown]
  const [wholeBefore, whole] = [previous, result].map(({ raw, message }) => (raw ? shortText(raw) : message))
  return wholeBefore === undefined || whole === undefined ? undefined : [wholeBefore, whole]
}

function Differences({ before, after }: { before: string; after: string }): ReactNode {
  const pieces = useMemo(() => differences(before, after), [before, after])
  if (!pieces) return <p className="muted">Too much differs to mark here. See Changes, above.</p>
  return (
    <pre>
      {pieces.map(({ kind, text }, at) => {
        const Tag = ({ same: 'span', added: 'ins', removed: 'del' } as const)[kind]
        return <Tag key={at}>{text}</Tag>
      })}
    </pre>
  )
}

const remark = (text: string): ReactNode => (
  <p className="beside-result muted" role="status">
    {text}
  </p>
)

interface SinceRestartProps {
  result: Presented
  previous: Presented | undefined
  state: ConnectionState | undefined
}

export function SinceRestart({ result, previous, state }: SinceRestartProps): ReactNode {
  const now = result.origin
  const before = previous?.origin
  if (!now || !state) return null
  const cause = state.restartedBy ? `${fileName(state.restartedBy)} changed` : 'the restart'
  if (now.session !== state.session) {
    const words = state.isRestart
      ? `This result is from before ${cause}.`
      : 'This result is from an earlier connection.'
    return remark(state.phase === 'connecting' ? `${words} The server is starting…` : words)
  }
  if (!previous || !before || before.session === now.session || before.request !== now.request) return null
  const restart = state.restartedBy ? `${fileName(state.restartedBy)} was saved` : 'the restart'
  const since = `since ${state.isRestart ? restart : 'the last connection'}`
  const pair = textsToCompare(previous, result)
  if (!pair) return remark('This result is too long to be compared with the one before.')
  if (pair[0] === pair[1]) return remark(`No change ${since}.`)
  return (
    <details className="beside-result" aria-label="What changed" open>
      <summary>Changed {since}</summary>
      <Differences before={pair[0]} after={pair[1]} />
    </details>
  )
}
