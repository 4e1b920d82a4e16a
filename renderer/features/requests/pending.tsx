/** What waits for the user: a server's requests, in a card that leaves the traffic in reach, and a run's questions. */
import { type ReactNode, useState } from 'react'
import { create } from 'zustand'
import { oneLine } from '@shared/format'
import type { Prompt } from '@shared/ipc/connections'
import { call, loadFromEngine, on } from '../../bridge'
import { Boundary } from '../../ui/boundary'
import { Dialog } from '../../ui/dialog'
import { bindTo } from '../../ui/fields'
import { Checkbox, Labelled, TextArea } from '../../ui/inputs'
import { SecretInput } from '../secrets/secret-input'
import { UNTIL_QUIT, useSecretStorage } from '../secrets/storage'
import { Elicitation } from './elicitation'
import { Sampling } from './sampling'

const usePrompts = create<Prompt[]>(() => [])

on('prompts.changed', (prompts) => usePrompts.setState(prompts, true))
loadFromEngine(() => call('connections.list').then(({ prompts }) => usePrompts.setState(prompts, true)))

export function PendingPrompts(): ReactNode {
  const prompts = usePrompts()
  const variables = prompts.find((prompt) => prompt.kind === 'variables')
  const setup = prompts.find((prompt) => prompt.kind === 'setup')
  const [request, ...others] = prompts.filter((prompt) => prompt.kind === 'request')
  const Answer = request?.method === 'elicitation/create' ? Elicitation : Sampling
  return (
    <>
      {variables && <Variables key={variables.id} prompt={variables} />}
      {setup && <SetupQuestion key={setup.id} prompt={setup} />}
      {request && (
        <div key={request.id} className="request-card" role="dialog" aria-label={`${request.serverName} asks`}>
          <div className="bar">
            <h2 className="ellipsis">{request.serverName} asks</h2>
            <code className="muted">{request.method}</code>
            <span className="spacer" />
            {others.length > 0 && <span className="badge">{others.length} more</span>}
          </div>
          <Boundary>
            <Answer
              serverId={request.serverId ?? ''}
              params={request.params ?? '{}'}
              answer={(reply) => call('prompts.answer', request.id, reply)}
            />
          </Boundary>
        </div>
      )}
    </>
  )
}

function SetupQuestion({ prompt }: { prompt: Extract<Prompt, { kind: 'setup' }> }): ReactNode {
  const { id, serverName: file, lines } = prompt
  return (
    <Dialog
      title="Run this setup command?"
      submit={{ label: 'Agree and run', run: () => call('prompts.answer', id, { agrees: true }) }}
      onClose={() => call('prompts.answer', id, undefined)}
    >
      <p>
        {file} runs this before each run, as you. Agree only if you trust the file. You are asked again if the command
        changes.
      </p>
      <pre>{lines.map((line) => oneLine(line, Infinity)).join('\n')}</pre>
    </Dialog>
  )
}

function Variables({ prompt }: { prompt: Extract<Prompt, { kind: 'variables' }> }): ReactNode {
  const { id, serverId, serverName, questions } = prompt
  const [values, setValues] = useState(() =>
    Object.fromEntries(questions.map((question) => [question.variable, question.default ?? ''])),
  )
  const [remember, setRemember] = useState(false)
  const storage = useSecretStorage(remember, UNTIL_QUIT)
  const submit = async (): Promise<void> => {
    await storage.commit()
    await call('prompts.answer', id, { values, remember })
  }
  return (
    <Dialog
      title={`${serverName} needs ${questions.length === 1 ? 'a value' : 'some values'}`}
      submit={{ label: 'Continue', run: submit }}
      onClose={() => call('prompts.answer', id, undefined)}
    >
      {questions.map(({ variable, description, secret = false, multiple }) => {
        const bound = bindTo(values, setValues)(variable)
        return (
          <Labelled
            key={variable}
            label={variable}
            hint={[description, multiple && 'One on each line.'].filter(Boolean).join(' ')}
          >
            {multiple ? <TextArea {...bound} /> : <SecretInput label={variable} isSecret={secret} {...bound} />}
          </Labelled>
        )
      })}
      {!remember && questions.some(({ secret }) => secret) && (
        <p className="muted">A secret is asked for once, and held in memory until you quit.</p>
      )}
      {serverId && (
        <Checkbox checked={remember} onChange={setRemember}>
          Remember for this server
        </Checkbox>
      )}
      {storage.notice}
    </Dialog>
  )
}
