import { type ReactNode, useState } from 'react'
import { UserError } from '@shared/errors'
import { syntaxProblem } from '@shared/form/draft'
import { compactJson, prettyJson } from '@shared/json/format'
import { isObjectText, type JsonText, member } from '@shared/json/text'
import { CONNECTION_STEP, type StepVerdict } from '@shared/replay'
import { VERDICT_MARKS } from '@shared/replay-words'
import { call } from '../../bridge'
import { Dialog, showDialog } from '../../ui/dialog'
import { shortText } from '../../ui/doc-view'
import { Checkbox, TextArea, TextInput } from '../../ui/inputs'
import { changeNotes, useSessions } from './store'

interface StepLabelProps {
  step: { number: number; method: string; name?: string }
  isDim?: boolean
}

export function StepLabel({ step: { number, method, name }, isDim }: StepLabelProps): ReactNode {
  return (
    <>
      <span className="step-number mono muted">{number !== CONNECTION_STEP && number}</span>
      <span className={`step-label mono ellipsis ${isDim ? 'dim' : ''}`} title={`${method} ${name ?? ''}`}>
        {method === 'tools/call' ? name : method} {method !== 'tools/call' && <span className="muted">{name}</span>}
      </span>
    </>
  )
}

export const STEP_TONES = { same: 'ok', changed: 'bad', failed: 'bad', skipped: 'muted', uncompared: 'warn' } as const

export function StepOutcome({ verdict, word }: { verdict: StepVerdict; word: string }): ReactNode {
  return <small className={STEP_TONES[verdict]}>{`${VERDICT_MARKS[verdict]} ${word}`}</small>
}

export async function editStep(path: string, step: number): Promise<void> {
  const { params } = await call('steps.detail', path, step)
  showDialog(<StepDialog path={path} step={step} recorded={member(shortText(params), 'arguments')} />)
}

function StepDialog({ path, step, recorded }: { path: string; step: number; recorded?: JsonText }): ReactNode {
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
      <Checkbox checked={skip} onChange={setSkip}>
        Skip this step in replays
      </Checkbox>
      <TextInput label="Note" value={note} onChange={setNote} />
      <TextArea
        label="Arguments to send"
        hint="Strings may hold ${env:NAME}. A secret that you type is kept out of the file, and becomes such a variable. Leave it empty to send what was recorded."
        value={text}
        onChange={setText}
      />
    </Dialog>
  )
}
