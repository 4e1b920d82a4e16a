/** What waits for the user: a server's requests, in a card that leaves the traffic in reach, and missing variables. */
import { type ReactNode, useState } from 'react'
import { create } from 'zustand'
import type { Prompt } from '@shared/ipc/connections'
import { call, on, withEngine } from '../../bridge'
import { Boundary } from '../../ui/boundary'
import { Dialog, Labelled } from '../../ui/dialog'
import { Check, TextArea } from '../../ui/inputs'
import { UNTIL_QUIT, useKeeping } from '../secrets/keeping'
import { SecretInput } from '../secrets/secret-input'
import { Elicitation } from './elicitation'
import { Sampling } from './sampling'

const usePrompts = create<Prompt[]>(() => [])

on('prompts.changed', (prompts) => usePrompts.setState(prompts, true))
withEngine(() => call('connections.list').then(({ prompts }) => usePrompts.setState(prompts, true)))

export function Waiting(): ReactNode {
  const prompts = usePrompts()
  const variables = prompts.find((prompt) => prompt.kind === 'variables')
  const [request, ...others] = prompts.filter((prompt) => prompt.kind === 'request')
  const Answer = request?.method === 'elicitation/create' ? Elicitation : Sampling
  return (
    <>
      {variables && <Variables key={variables.id} prompt={variables} />}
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
              answer={(reply) => void call('prompts.answer', request.id, reply)}
            />
          </Boundary>
        </div>
      )}
    </>
  )
}

function Variables({
  prompt: { id, serverId, serverName, questions },
}: {
  prompt: Extract<Prompt, { kind: 'variables' }>
}): ReactNode {
  const [values, setValues] = useState(() =>
    Object.fromEntries(questions.map((question) => [question.variable, question.default ?? ''])),
  )
  const [remember, setRemember] = useState(false)
  const keeping = useKeeping(remember, UNTIL_QUIT)
  const submit = async (): Promise<void> => {
    await keeping.commit()
    await call('prompts.answer', id, { values, remember })
  }
  return (
    <Dialog
      title={`${serverName} needs ${questions.length === 1 ? 'a value' : 'some values'}`}
      submit={{ label: 'Continue', run: submit }}
      onClose={() => void call('prompts.answer', id, undefined)}
    >
      {questions.map(({ variable, description, secret = false, multiple }) => {
        const bound = {
          value: values[variable] ?? '',
          onChange: (value: string) => setValues({ ...values, [variable]: value }),
        }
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
      {serverId && (
        <Check checked={remember} onChange={setRemember}>
          Remember for this server
        </Check>
      )}
      {keeping.notice}
    </Dialog>
  )
}
