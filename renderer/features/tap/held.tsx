/** The frame at a breakpoint, in a card that leaves the traffic in reach. */
import { type ReactNode, useState } from 'react'
import { syntaxProblem } from '@shared/form/draft'
import type { Decision } from '@shared/intercept'
import type { Taps } from '@shared/ipc/taps'
import { compactJson, prettyJson } from '@shared/json/format'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { Editor } from '../../ui/editor'
import { Notice } from '../../ui/notice'
import { prettyIfJson } from '../form/entry'
import { useTaps } from './store'

type Held = Taps['held'][number]

export function HeldFrames(): ReactNode {
  const [first, ...others] = useTaps(({ held }) => held)
  return first && <Card key={first.id} held={first} others={others} />
}

function Card({ held, others }: { held: Held; others: Held[] }): ReactNode {
  const { id, server, from, method, text: original, requestId } = held
  const [text, setText] = useState(() => prettyIfJson(original))
  const [answer, setAnswer] = useState<string>()
  const isAnswering = answer !== undefined
  const shown = answer ?? text
  const problem = syntaxProblem(shown)
  const decide = (decision: Decision) => () => call('taps.decide', id, decision)
  const isEdited = text !== prettyIfJson(original)
  const sent = problem ? shown : compactJson(shown)
  const continuing: Decision = { verb: 'continue', text: isEdited ? sent : undefined }
  const shownDecision: Decision = isAnswering ? { verb: 'answer', text: sent } : continuing
  const continueLabel = isEdited ? 'Continue with the edit' : 'Continue'
  const releaseLabel = isEdited ? 'Let all go, with the edit' : 'Let all go'
  const blankAnswer = (): string => {
    const type = original.includes('modelcontextprotocol/protocolVersion') ? '"resultType":"complete"' : ''
    const content = method === 'tools/call' ? '"content":[{"type":"text","text":""}]' : ''
    return prettyJson(`{"jsonrpc":"2.0","id":${requestId},"result":{${[type, content].filter(Boolean).join()}}}`)
  }
  const releaseAll = (): void => {
    void call('taps.decide', id, shownDecision)
    for (const other of others) void call('taps.decide', other.id, { verb: 'continue' })
  }
  return (
    <div className="request-card held-card" role="dialog" aria-label="Breakpoint">
      <div className="bar">
        <h2 className="ellipsis">
          Held {from === 'client' ? 'on its way to' : 'on its way from'} {server}
        </h2>
        <code className="muted ellipsis">{method}</code>
        <span className="spacer" />
        {others.length > 0 && <span className="badge">{others.length} more</span>}
      </div>
      {answer === undefined ? (
        <Editor key="frame" label="Held frame" text={text} onChange={setText} />
      ) : (
        <Editor key="answer" label="Your answer" text={answer} onChange={setAnswer} />
      )}
      {problem && (isEdited || isAnswering) && <Notice tone="warn">{problem} It will be sent as it is.</Notice>}
      <div className="bar footer wrap">
        <Button look="primary" onClick={decide(shownDecision)}>
          {isAnswering ? 'Send the answer' : continueLabel}
        </Button>
        {isAnswering && <Button onClick={() => setAnswer(undefined)}>Back</Button>}
        {!isAnswering && <Button onClick={decide({ verb: 'drop' })}>Drop</Button>}
        {!isAnswering && requestId && <Button onClick={() => setAnswer(blankAnswer())}>Answer it myself…</Button>}
        <span className="spacer" />
        {others.length > 0 && (
          <Button onClick={releaseAll}>{isAnswering ? 'Answer, and let the others go' : releaseLabel}</Button>
        )}
      </div>
    </div>
  )
}
