import { type ReactNode, useState } from 'react'
import { syntaxProblem } from '@shared/form/draft'
import { compactJson, prettyJson } from '@shared/json/format'
import type { JsonText } from '@shared/json/text'
import { MODERN_REVISION, NEWEST_LEGACY_REVISION } from '@shared/revisions'
import type { SavedServer } from '@shared/server'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { Editor } from '../../ui/editor'
import { Checkbox, MODIFIER } from '../../ui/inputs'
import { Menu } from '../../ui/menu'
import { Split } from '../../ui/split'
import { useCommandKey } from '../../ui/use-key'
import { useConnection } from '../client/store'
import { CallResult } from './call-result'
import { useMemory } from './memory'
import { useFreshId } from './request-id'
import { changeMemory, keyOf, openSubject, put, runCall, type Subject, useWorkbench } from './store'

type Templates = Record<string, JsonText | undefined>

const SHARED: Templates = {
  'tools/list': undefined,
  'tools/call': '{"name":"","arguments":{}}',
  'resources/list': undefined,
  'resources/templates/list': undefined,
  'resources/read': '{"uri":""}',
  'prompts/list': undefined,
  'prompts/get': '{"name":"","arguments":{}}',
  'completion/complete': '{"ref":{"type":"ref/prompt","name":""},"argument":{"name":"","value":""}}',
  'tasks/get': '{"taskId":""}',
  'tasks/cancel': '{"taskId":""}',
  'notifications/cancelled': '{"requestId":1}',
}
const LEGACY: Templates = {
  initialize: `{"protocolVersion":"${NEWEST_LEGACY_REVISION}","capabilities":{},"clientInfo":{"name":"wirescope","version":"1"}}`,
  'notifications/initialized': undefined,
  ping: undefined,
  ...SHARED,
  'tasks/list': undefined,
  'tasks/result': '{"taskId":""}',
  'resources/subscribe': '{"uri":""}',
  'logging/setLevel': '{"level":"debug"}',
}
const MODERN: Templates = {
  'server/discover': undefined,
  ...SHARED,
  'subscriptions/listen': '{"notifications":{"toolsListChanged":true}}',
}

export const rawSubject = (serverId: string): Subject => ({ serverId, tab: 'Raw', id: '' })

function hintFor(text: string): string {
  if (text === '') return 'Send any text as a frame: a request, a batch, or something broken.'
  return syntaxProblem(text) ? 'This is not JSON. It will be sent as it is.' : ''
}

export function RawConsole({ server }: { server: SavedServer }): ReactNode {
  const subject = rawSubject(server.id)
  const state = useConnection(server.id)
  const entry = useWorkbench(({ entries }) => entries[keyOf(subject)])
  const text = entry && 'json' in entry ? entry.json : ''
  const memory = useMemory(subject, text)
  const [isExact, setExact] = useState(false)
  const isConnected = state?.phase === 'connected'
  const isJson = syntaxProblem(text) === undefined

  const setText = (json: string): void => put('entries', keyOf(subject), { json })
  const markIdUsed = useFreshId(server.id, isConnected ? state.session : undefined, isJson ? text : undefined, setText)

  const send = async (): Promise<void> => {
    if (!isConnected) return
    const verbatim = isJson && !isExact ? compactJson(text) : text
    const sending = Promise.all([runCall(subject, { verbatim }), changeMemory(subject, { sent: text })])
    markIdUsed()
    await sending
  }
  useCommandKey('Enter', send)
  const templates = Object.entries(state?.greeting?.revision === MODERN_REVISION ? MODERN : LEGACY).map(
    ([method, params]) => ({
      label: method,
      run: async () => openSubject(subject, prettyJson(await call('connections.draft', server.id, method, params))),
    }),
  )
  return (
    <Split id="raw" sizes={['61%', '39%']}>
      <div className="pane">
        <div className="bar">
          <Menu label="Template" items={templates} disabled={!isConnected} />
          <span className="muted ellipsis">{isConnected ? hintFor(text) : 'Connect the server to send this.'}</span>
        </div>
        <Editor label="Frame" text={text} onChange={setText} />
        <div className="bar footer wrap">
          <Button look="primary" disabled={!isConnected} onClick={send}>
            Send <kbd aria-hidden>{MODIFIER} ↵</kbd>
          </Button>
          <Checkbox checked={isExact} onChange={setExact}>
            Keep line breaks and spaces
          </Checkbox>
          <span className="spacer" />
          <Menu look="quiet" label="History" items={[memory.save, ...memory.earlier]} />
        </div>
      </div>
      <CallResult server={server} subject={subject} hint="The answer to a request appears here." />
    </Split>
  )
}
