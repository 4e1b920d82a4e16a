/** Shows a server's output. Each `file:line` is a link into the user's editor, and each stack trace is folded. */
import { type ReactNode, useMemo } from 'react'
import type { OutputLine } from '@shared/presented'
import { isLibraryFile, withoutBox, withPlaces } from '@shared/source-places'
import { describeTrace, type StackTrace, StackTraces } from '@shared/stack-traces'
import { call } from '../../bridge'

const LONGEST_LINKED = 2000

const TONES = new Map<string | undefined, string>([
  ['debug', 'muted'],
  ['warning', 'warn'],
  ...['error', 'critical', 'alert', 'emergency'].map((level) => [level, 'bad'] as const),
])

export const toneOfLevel = (level: string | undefined): string => TONES.get(level) ?? ''

interface LinkedTextProps {
  /** Relative paths are resolved against the working folder of this session's server. */
  session: string | undefined
  text: string
  /** Cuts each path to its last folder. */
  isShort?: boolean
}

export function LinkedText({ text, session, isShort }: LinkedTextProps): ReactNode {
  return withoutBox(text)
    .split(/\r?\n/)
    .map((line, number) => (
      <span key={number}>
        {number > 0 && '\n'}
        {(line.length > LONGEST_LINKED ? [{ text: line }] : withPlaces(line)).map(({ text: piece, place }, at) =>
          place ? (
            <a
              key={at}
              href="#open"
              className={isLibraryFile(place.file) ? 'muted' : 'accent'}
              title={`Open ${place.file} in your editor`}
              onClick={(event) => {
                event.preventDefault()
                event.stopPropagation()
                void call('editor.open', place, session)
              }}
            >
              {isShort ? piece.replace(/^("?).{20,}(?=(?:[\\/][^\\/]+){2}$)/, '$1…') : piece}
            </a>
          ) : (
            piece
          ),
        )}
      </span>
    ))
}

function fold(lines: OutputLine[]): Array<{ line: OutputLine; trace?: StackTrace }> {
  const traces = new StackTraces()
  lines.forEach(({ source, text }, at) => source === 'stderr' && traces.take(at, text))
  return lines.map((line, at) => ({ line, trace: traces.of(at) })).filter((_, at) => !traces.isFolded(at))
}

export function OutputLines({ lines, session }: { lines: OutputLine[]; session: string | undefined }): ReactNode {
  const folded = useMemo(() => fold(lines), [lines])
  return folded.map(({ line: { source, level, text }, trace }, at) => (
    <div key={at} className="output-line mono">
      <span className={toneOfLevel(level) || 'muted'}>{level ?? source}</span>
      {trace ? (
        <details>
          <summary>{describeTrace(trace)}</summary>
          <pre>
            <LinkedText text={trace.lines.map((number) => lines[number]?.text).join('\n')} session={session} isShort />
          </pre>
        </details>
      ) : (
        <pre>
          <LinkedText text={text} session={session} />
        </pre>
      )}
    </div>
  ))
}
