import { type ReactNode, useEffect, useRef } from 'react'
import { LinkedText } from '../result/linked-text'

/** The line that names the error: Node and Go put it above the stack, and Python below. */
const HEADLINE = /^(?:[\w.$]*(?:Error|Exception)\b|Exception in thread|panic:|thread '.*' .*panicked)/

/** What a server wrote before it exited, scrolled to its last error. */
export function Stderr({ text, session }: { text: string; session: string }): ReactNode {
  const box = useRef<HTMLPreElement>(null)
  const lines = text.split('\n')
  const at = lines.findLastIndex((line) => HEADLINE.test(line))
  const linked = (part: string[]): ReactNode => <LinkedText text={part.join('\n')} session={session} />
  useEffect(() => {
    const pre = box.current
    const headline = pre?.querySelector('strong')
    if (!pre) return
    const offset = headline && headline.getBoundingClientRect().top - pre.getBoundingClientRect().top
    pre.scrollTop = typeof offset === 'number' ? pre.scrollTop + offset : pre.scrollHeight
  }, [text])
  return (
    <pre ref={box} className="stderr" role="group" aria-label="stderr" tabIndex={0}>
      {at === -1 ? (
        linked(lines)
      ) : (
        <>
          {linked([...lines.slice(0, at), ''])}
          <strong>{linked(lines.slice(at, at + 1))}</strong>
          {linked(['', ...lines.slice(at + 1)])}
        </>
      )}
    </pre>
  )
}
