/** Adds or edits a step: pick a tool, and fill in its form. */
import { RefreshCw } from 'lucide-react'
import { type ReactNode, useEffect, useRef, useState } from 'react'
import { messageOf } from '@shared/errors'
import { type JsonText, member } from '@shared/json/text'
import { asObject, parseJson } from '@shared/json/value'
import { Button, IconButton } from '../../ui/button'
import { closeDialog, Dialog, showDialog } from '../../ui/dialog'
import { MODIFIER, TextArea } from '../../ui/inputs'
import { Empty, Notice } from '../../ui/notice'
import { Tabs } from '../../ui/tabs'
import { useWindowEvent } from '../../ui/use-key'
import { BLANK_ENTRY, type Entry, entryOfJson } from '../form/entry'
import { FORM_VIEWS, type FormView, SchemaForm, useForm } from '../form/schema-form'
import { promptSchema } from '../form/strings-schema'
import { editStep, placeAcross, type SeenStep } from './editing'
import { fieldsIn, stepWith, type Subject, subjectIn, takesArguments } from './step-json'
import { StepSettings } from './step-settings'
import { useScenarios } from './store'
import { type Choice, isSameSubject, SubjectPicker, useOffering } from './subject-picker'
import { type Destination, useStepAdder } from './use-step-adder'
import { variablesAt } from './variables'

export const showNewStep = (destination: Destination): void => showDialog(<StepDialog destination={destination} />)

export const showStep = (seen: SeenStep): void =>
  showDialog(
    <StepDialog
      seen={seen}
      destination={{ path: seen.path, after: seen.step.number - 1, isFinally: seen.step.isFinally }}
    />,
  )

const SUBJECT_LABELS: Partial<Record<Subject['action'], string>> = { read: 'URI', request: 'Method', ask: 'Task' }
const ANY_OBJECT = '{"type":"object","additionalProperties":true}'

function schemaOf(choice: Choice | undefined): JsonText {
  if (choice?.item && choice.action === 'prompt') return promptSchema(choice.item.json)
  return member(choice?.item?.json, 'inputSchema') ?? ANY_OBJECT
}

function StepDialog({ seen, destination: first }: { seen?: SeenStep; destination: Destination }): ReactNode {
  const old = asObject(parseJson(seen?.step.json ?? '{}'))
  const oldArgs = member(seen?.step.json, 'args')
  const { place, add } = useStepAdder(first)
  const outline = useScenarios(({ outlines }) => outlines[place?.path ?? ''])
  const target = useScenarios(({ targets }) => targets[place?.path ?? ''])
  const serverId = 'name' in first ? first.serverId : target
  const { choices, notice, listAgain } = useOffering({ path: place?.path, serverId, own: outline?.server })

  const [subject, setSubject] = useState(subjectIn(old))
  const [fields, setFields] = useState(fieldsIn(old))
  const [isFinally, setFinally] = useState(place?.isFinally ?? false)
  /** What was entered for each tool, so that a look at another loses nothing. */
  const [entries, setEntries] = useState<Partial<Record<string, Entry>>>({})
  const [view, setView] = useState<FormView>('Form')
  const [status, setStatus] = useState<{ tone: 'ok' | 'bad'; text: string }>()
  const [added, setAdded] = useState(0)
  const key = `${subject?.action} ${subject?.action === 'request' ? '' : subject?.name}`
  const keepsOld = oldArgs !== undefined && subject && subject.action === subjectIn(old)?.action
  const entry = entries[key] ?? (keepsOld ? entryOfJson(oldArgs) : BLANK_ENTRY)
  const choice = choices.find((one) => isSameSubject(subject, one))
  const form = useForm(schemaOf(choice), entry, { hasVariables: true })

  const filter = useRef<HTMLInputElement>(null)
  const pane = useRef<HTMLDivElement>(null)
  const hasList = choices.length > 0
  const [formFocuses, setFormFocuses] = useState(seen ? 1 : 0)
  useEffect(() => {
    const control = pane.current?.querySelector<HTMLElement>('.form .input') ?? pane.current?.querySelector('input')
    if (formFocuses > 0 && !pane.current?.querySelector('.step-settings:focus-within')) control?.focus()
    // The form is drawn anew when the tool's schema arrives.
  }, [formFocuses, hasList])
  useEffect(() => {
    if (added > 0) filter.current?.focus()
  }, [added])

  const save = (edited: SeenStep, json: JsonText): Promise<void> =>
    editStep(edited, (step, now) => {
      const to = isFinally === step.isFinally ? undefined : placeAcross(step, now)
      return { kind: 'change', step: step.number, json, to }
    })
  /** The dialog is cleared at once, so that nothing typed for the next step is lost while this one is written. */
  const addAndGoOn = async (json: JsonText, title: string): Promise<void> => {
    setSubject(undefined)
    setFields(fieldsIn(old))
    setEntries({})
    form.reset()
    setAdded(added + 1)
    try {
      setStatus({ tone: 'ok', text: `Step ${await add(json, isFinally)}, ${title}, was added.` })
    } catch (error) {
      setSubject(subject)
      setFields(fields)
      setEntries(entries)
      setStatus({ tone: 'bad', text: messageOf(error) })
    }
  }
  const isFinishing = useRef(false)
  const finish = async (goesOn: boolean): Promise<void> => {
    if (!subject || isFinishing.current) return
    isFinishing.current = true
    try {
      // Arguments that were not touched are saved as they are, also if they break the schema on purpose.
      const isUntouched = seen !== undefined && !entries[key] && isSameSubject(subjectIn(old), subject)
      const args = isUntouched || !takesArguments(subject) ? undefined : await form.submit(form.isRefused)
      if (args === undefined && !isUntouched && takesArguments(subject)) return
      const json = stepWith(old, subject, fields, isUntouched ? oldArgs : args)
      if (goesOn) {
        void addAndGoOn(json, fields.title.trim() || subject.name)
        return
      }
      await (seen ? save(seen, json) : add(json, isFinally))
      closeDialog()
    } catch (error) {
      setStatus({ tone: 'bad', text: messageOf(error) })
    } finally {
      isFinishing.current = false
    }
  }
  const onKeyDown = (event: KeyboardEvent): void => {
    const { target: control, ctrlKey, metaKey } = event
    if (event.key !== 'Enter' || event.isComposing || !(control instanceof Element)) return
    const isInLine = control instanceof HTMLInputElement && pane.current?.contains(control)
    if (!isInLine && !((ctrlKey || metaKey) && control.closest('form')?.contains(filter.current))) return
    event.preventDefault()
    event.stopPropagation()
    if (!event.repeat) void finish(event.shiftKey && !seen)
  }
  // The editor of the JSON view would take the key for itself.
  useWindowEvent('keydown', onKeyDown, { capture: true })
  const variables = variablesAt(outline, place?.after ?? 0, isFinally)
  const anyway = form.isRefused ? ' anyway' : ''
  const subjectLabel = subject && SUBJECT_LABELS[subject.action]
  return (
    <Dialog
      title={seen ? `Edit step ${seen.step.number}` : 'Add a step'}
      width={900}
      footer={
        status?.tone === 'ok' && (
          <span className="ok ellipsis" role="status">
            {status.text}
          </span>
        )
      }
      closeLabel={added > 0 && !subject ? 'Done' : 'Cancel'}
      actions={
        <>
          {!seen && (
            <Button disabled={!subject} title={`${MODIFIER} Shift Enter`} onClick={() => finish(true)}>
              Add{anyway} and go on
            </Button>
          )}
          <Button look="primary" disabled={!subject} onClick={() => finish(false)}>
            {seen ? 'Save' : 'Add'}
            {anyway} <kbd aria-hidden>{MODIFIER} ↵</kbd>
          </Button>
        </>
      }
    >
      {notice}
      {status?.tone === 'bad' && <Notice tone="bad">{status.text}</Notice>}
      <div className="step-editor">
        <SubjectPicker
          key={added}
          choices={choices}
          subject={subject}
          filter={filter}
          onChoose={({ action, name }, isFinal) => {
            setSubject({ action, name })
            form.reset()
            if (isFinal) setFormFocuses(formFocuses + 1)
          }}
        >
          {listAgain && <IconButton icon={RefreshCw} label="Ask the server again" tabIndex={-1} onClick={listAgain} />}
        </SubjectPicker>
        {!subject && <Empty>Pick a tool, or type a part of its name and press Enter.</Empty>}
        {subject && (
          <div ref={pane} className="pane">
            <div className="bar">
              <h3 className="mono ellipsis spacer">
                {subject.action === 'call' ? subject.name : `${subject.action} ${subject.name}`}
              </h3>
              {takesArguments(subject) && <Tabs label="Arguments" tabs={FORM_VIEWS} value={view} onChange={setView} />}
            </div>
            {subjectLabel && (
              <div className="padded form">
                <TextArea
                  label={subjectLabel}
                  value={subject.name}
                  onChange={(name) => setSubject({ ...subject, name })}
                />
              </div>
            )}
            {takesArguments(subject) ? (
              <SchemaForm
                key={key}
                form={form}
                view={view}
                variables={fields.each ? [...variables, seen?.step.each?.item ?? 'item'] : variables}
                onChange={(next) => setEntries({ ...entries, [key]: next })}
              >
                {choice?.item?.description && <p className="muted step-description">{choice.item.description}</p>}
              </SchemaForm>
            ) : (
              <span className="spacer" />
            )}
            <StepSettings
              action={subject.action}
              fields={fields}
              onChange={setFields}
              variables={variables}
              isFinally={place && isFinally}
              onFinally={setFinally}
            />
          </div>
        )}
      </div>
    </Dialog>
  )
}
