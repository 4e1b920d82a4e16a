import { type ReactNode, useState } from 'react'
import { create } from 'zustand'
import { validSampleOf } from '@shared/form/sample'
import type { CopyForm, ListItem } from '@shared/ipc/connections'
import type { JsonText } from '@shared/json/text'
import type { SavedServer } from '@shared/server'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { showDialog } from '../../ui/dialog'
import { Checkbox, MODIFIER } from '../../ui/inputs'
import { Truncated } from '../../ui/layout'
import { Menu, type MenuItem } from '../../ui/menu'
import { Notice } from '../../ui/notice'
import { Tabs } from '../../ui/tabs'
import { copy } from '../../ui/toast'
import { useCommandKey } from '../../ui/use-key'
import { useConnection } from '../client/store'
import { BLANK_ENTRY } from '../form/entry'
import { FORM_VIEWS, type FormView, SchemaForm, useForm } from '../form/schema-form'
import { addToScenario } from '../scenario/add-dialog'
import { useCompletion } from './completion'
import { useMemory } from './memory'
import { canBeShared, saveInProject, useProjectCalls } from './project-calls'
import { changeMemory, isInFlight, keyOf, openSubject, put, runCall, type Subject, useWorkbench } from './store'

const LONG_DESCRIPTION = 280

const useView = create<{ view: FormView }>(() => ({ view: 'Form' }))

export type FormRequest = { method: string; params: JsonText; outputSchema?: JsonText }

export interface ItemProps {
  server: SavedServer
  subject: Subject
  item: ListItem
}

interface CallFormProps extends ItemProps {
  schema: JsonText
  verb: string
  request: (args: JsonText) => FormRequest
  /** More controls, beside the button that runs it. */
  extras?: ReactNode
  children?: ReactNode
}

/** The form of a tool, a prompt or a resource, with all that can be done with it. */
export function CallForm(props: CallFormProps): ReactNode {
  const { server, subject, item, schema, verb, request, extras, children } = props
  const key = keyOf(subject)
  const { view } = useView()
  const form = useForm(schema, useWorkbench(({ entries }) => entries[key]) ?? BLANK_ENTRY)
  const memory = useMemory(subject, form.text)
  const complete = useCompletion(subject, schema)
  const shared = useProjectCalls(subject)
  const state = useConnection(server.id)
  const isConnected = state?.phase === 'connected'
  const reruns = useWorkbench((workbench) => workbench.reruns[server.id] ?? false)

  const run = async (anyway?: boolean): Promise<void> => {
    const text = isConnected ? await form.submit(anyway) : undefined
    if (text === undefined || isInFlight(subject, request(text))) return
    await Promise.all([runCall(subject, request(text)), changeMemory(subject, { sent: text })])
  }
  useCommandKey('Enter', ({ shiftKey }) => run(shiftKey))
  const runLoad = async (): Promise<void> => {
    const [text, { LoadDialog }] = await Promise.all([form.submit(), import('./load-dialog')])
    if (text !== undefined) showDialog(<LoadDialog serverId={server.id} item={item} {...request(text)} />)
  }
  const fillWithSample = async (): Promise<void> => {
    const faultsIn = async (text: JsonText): Promise<string[]> =>
      (await call('schema.validate', schema, text)).problems.map(({ pointer }) => pointer)
    openSubject(subject, await validSampleOf(form.schema, faultsIn))
  }
  /** A menu item that needs the request, and so a form with no unfinished field. */
  const requestItem = (label: string, act: (made: FormRequest) => unknown, isDisabled = false): MenuItem => ({
    label,
    isDisabled: isDisabled || form.text === undefined,
    run: () => act(request(form.text ?? '{}')),
  })
  const copyAs = (as: CopyForm) => async (made: FormRequest) =>
    copy(await call('connections.copy', server.id, as, made.method, made.params))
  return (
    <>
      <div className="bar">
        <div className="row heading">
          <Truncated as="h2" className="mono" text={item.id} />
          {item.effect && <span className={`badge ${item.effect === 'destructive' ? 'warn' : ''}`}>{item.effect}</span>}
        </div>
        <Tabs label="Arguments" tabs={FORM_VIEWS} value={view} onChange={(next) => useView.setState({ view: next })} />
      </div>
      <SchemaForm form={form} view={view} complete={complete} onChange={(entry) => put('entries', key, entry)}>
        {item.problem && <Notice tone="warn">{item.problem}</Notice>}
        <Description item={item} />
        {children}
      </SchemaForm>
      <div className="bar footer wrap">
        <Button look="primary" disabled={!isConnected} onClick={() => run()}>
          {verb} <kbd aria-hidden>{MODIFIER} ↵</kbd>
        </Button>
        {!isConnected && state?.phase !== 'connecting' && <small className="muted">Connect to send it.</small>}
        {form.isRefused && (
          <Button disabled={!isConnected} onClick={() => run(true)}>
            Send anyway
          </Button>
        )}
        {extras}
        {server.transport === 'stdio' && (
          <Checkbox checked={reruns} onChange={(isOn) => put('reruns', server.id, isOn)}>
            Again on restart
          </Checkbox>
        )}
        <span className="spacer" />
        <Menu
          look="quiet"
          label="Copy as"
          items={[
            requestItem('wirescope command', copyAs('wirescope')),
            requestItem('curl', copyAs('curl'), !isConnected || state.transport !== 'http'),
            requestItem('JSON-RPC request', copyAs('json')),
          ]}
        />
        <Menu look="quiet" label="Calls" items={[...shared, ...memory.earlier]} />
        <Menu
          look="dots"
          label="Form actions"
          items={[
            { label: 'Fill with a sample', run: fillWithSample },
            memory.save,
            canBeShared(subject) && requestItem('Save in the project…', (made) => saveInProject(server.id, made)),
            requestItem('Add to a scenario…', (made) => addToScenario({ ...made, serverId: server.id })),
            { label: 'Load run…', isDisabled: !isConnected, run: runLoad },
            { label: 'Clear the form', run: () => put('entries', key, BLANK_ENTRY) },
          ]}
        />
      </div>
    </>
  )
}

function Description({ item: { id, title, description = '' } }: { item: ListItem }): ReactNode {
  const [isOpen, setOpen] = useState(false)
  const isCut = !isOpen && description.length > LONG_DESCRIPTION
  if (!description && (!title || title === id)) return null
  return (
    <p className="description muted">
      {title && title !== id && <strong>{title.slice(0, 200)}. </strong>}
      {isCut ? `${description.slice(0, LONG_DESCRIPTION - 40).trimEnd()}… ` : description.slice(0, 100_000)}
      {isCut && (
        <button type="button" className="link" onClick={() => setOpen(true)}>
          more
        </button>
      )}
    </p>
  )
}
