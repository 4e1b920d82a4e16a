import { type ReactNode, useState } from 'react'
import { UserError } from '@shared/errors'
import { syntaxProblem } from '@shared/form/draft'
import { compactJson, prettyJson } from '@shared/json/format'
import { isObjectText, type JsonText, member } from '@shared/json/text'
import { call } from '../../bridge'
import { Dialog, Labelled, showDialog } from '../../ui/dialog'
import { Check, TextArea, TextInput } from '../../ui/inputs'
import { changeNotes, useSessions } from './store'

export function StepLabel({
  step: { number, method, name },
  isDim,
}: {
  step: { number: number; method: string; name?: string }
  isDim?: boolean
}): ReactNode {
  return (
    <>
      <span className="step-number mono muted">{number}</span>
      <span className={`step-label mono ellipsis ${isDim ? 'dim' : ''}`} title={`${method} ${name ?? ''}`}>
        {method === 'tools/call' ? name : method} {method !== 'tools/call' && <span className="muted">{name}</span>}
      </span>
    </>
  )
}

export async function editStep(path: string, step: number): Promise<void> {
  const { params } = await call('steps.detail', path, step)
  showDialog(
    <StepDialog
      path={path}
      step={step}
      recorded={params && 'text' in params ? member(params.text, 'arguments') : undefined}
    />,
  )
}

function StepDialog({
  path,
  step,
  recorded,
}: {
  path: string
  step: number
  recorded: JsonText | undefined
}): ReactNode {
  const setting = useSessions.getState().notes[path]?.steps[step]
  const [skip, setSkip] = useState(setting?.skip ?? false)
  const [note, setNote] = useState(setting?.note ?? '')
  const [text, setText] = useState(prettyJson(setting?.arguments ?? recorded ?? ''))
  const run = (): Promise<void> => {
    const problem =
      text.trim() && (syntaxProblem(text) ?? (isObjectText(text) ? undefined : 'The arguments must be a JSON object.'))
    if (problem) throw new UserError(problem)
    const isAsRecorded = text.trim() === '' || compactJson(text) === compactJson(recorded ?? '')
    return changeNotes(path, { step, setting: { skip, note, arguments: isAsRecorded ? undefined : text } })
  }
  return (
    <Dialog
      title={`Step ${step}`}
      submit={{ label: 'Save', run }}
      footer={<small className="muted">Kept beside the session, which is never edited.</small>}
    >
      <Check checked={skip} onChange={setSkip}>
        Skip this step in replays
      </Check>
      <Labelled label="Note">
        <TextInput value={note} onChange={setNote} />
      </Labelled>
      <Labelled
        label="Arguments to send"
        hint="Strings may hold ${env:NAME}. Leave it empty to send what was recorded."
      >
        <TextArea value={text} onChange={setText} />
      </Labelled>
    </Dialog>
  )
}
