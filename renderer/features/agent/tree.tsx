import { CircleCheck, CircleDashed, CirclePause, CircleX } from 'lucide-react'
import { type ReactNode, useEffect, useRef } from 'react'
import { oneLine } from '@shared/format'
import type { AgentNode } from '@shared/hub'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { revealRow } from '../traffic/store'

const STATES = {
  running: [CircleDashed, 'muted'],
  waiting: [CirclePause, 'warn'],
  done: [CircleCheck, 'ok'],
  failed: [CircleX, 'bad'],
} as const

async function showFrame({ id }: AgentNode): Promise<void> {
  const row = await call('agent.frame', id)
  if (row) revealRow(row)
}

export function RunTree({ nodes }: { nodes: AgentNode[] }): ReactNode {
  const scroller = useRef<HTMLDivElement>(null)
  const isAtEnd = useRef(true)
  useEffect(() => {
    if (nodes.length > 0 && isAtEnd.current) scroller.current?.scrollTo(0, scroller.current.scrollHeight)
  }, [nodes])
  const byParent = Map.groupBy(nodes, ({ parent }) => parent)
  const branch = (parent: number | undefined): ReactNode =>
    byParent.has(parent) && (
      <ul className="stack">
        {byParent.get(parent)?.map((node) => (
          <li key={node.id} className={node.kind}>
            {node.title !== '' && <Heading node={node} />}
            {branch(node.id)}
            <Body node={node} />
          </li>
        ))}
      </ul>
    )
  return (
    <div
      ref={scroller}
      className="scroll padded run-tree"
      tabIndex={0}
      onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) => {
        isAtEnd.current = scrollTop + clientHeight >= scrollHeight - 4
      }}
    >
      {branch(undefined)}
    </div>
  )
}

function Heading({ node }: { node: AgentNode }): ReactNode {
  const { kind, title, state, frame, server, tool } = node
  const [Icon, tone] = STATES[state]
  return (
    <div className="row">
      <Icon className={tone} role="img" aria-label={state} />
      <span className={kind === 'call' ? 'mono unbroken' : 'title'}>
        {oneLine(tool ?? title, kind === 'call' ? 80 : 400)}
      </span>
      {server !== undefined && (
        <span className="unbroken" title={`The model knows this tool as ${title}`}>
          on <strong>{oneLine(server, 40)}</strong>
        </span>
      )}
      <code className="muted ellipsis spacer">{state !== 'waiting' && oneLine(node.arguments ?? '')}</code>
      {frame && (
        <button type="button" className="link unbroken" onClick={() => showFrame(node)}>
          frame
        </button>
      )}
    </div>
  )
}

function Body({ node: { id, kind, state, text, arguments: given } }: { node: AgentNode }): ReactNode {
  if (state === 'waiting')
    return (
      <div className="stack body">
        <pre className="quoted">{given}</pre>
        <div className="row">
          <Button look="primary" onClick={() => call('agent.decide', id, 'allow')}>
            Allow
          </Button>
          <Button onClick={() => call('agent.decide', id, 'always')}>Allow for this run</Button>
          <Button onClick={() => call('agent.decide', id, 'deny')}>Deny</Button>
        </div>
      </div>
    )
  if (text === '') return null
  if (kind !== 'call' || state === 'failed')
    return <p className={state === 'failed' ? 'wrapped body bad' : 'wrapped'}>{text}</p>
  return (
    <details className="body">
      <summary className="mono ellipsis">{oneLine(text)}</summary>
      <pre>{text}</pre>
    </details>
  )
}
