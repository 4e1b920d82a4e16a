/** The dialogs that add to a scenario from a call, a row of the traffic, or a whole session. */
import { type ReactNode, useState } from 'react'
import { UserError } from '@shared/errors'
import { syntaxProblem } from '@shared/form/draft'
import { countOf } from '@shared/format'
import type { NewSteps } from '@shared/ipc/scenarios'
import { prettyJson } from '@shared/json/format'
import type { JsonText } from '@shared/json/text'
import { asObject, type Json, parseJson, printJson } from '@shared/json/value'
import { stepOfRequest } from '@shared/scenario'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { Dialog, showDialog } from '../../ui/dialog'
import { fileName } from '../../ui/file-name'
import { Select, TextArea, TextInput } from '../../ui/inputs'
import { goTo, usePlace } from '../../ui/place'
import { toast } from '../../ui/toast'
import { useLoaded } from '../../ui/use-loaded'
import { isOpen, useServers } from '../client/store'
import { openProject, useProject, useScenarios } from './store'

/** Shows its children once a project is open, and until then asks for one. */
export function InProject({ title, children }: { title: string; children: ReactNode }): ReactNode {
  if (useProject(({ folder }) => folder !== undefined)) return children
  return (
    <Dialog title={title} width={440} footer={<Button onClick={openProject}>Open a project folder…</Button>}>
      <p>Scenarios and shared calls are files in your project, so that they can go into git.</p>
    </Dialog>
  )
}

function FileName({ name, onChange }: { name: string; onChange: (name: string) => void }): ReactNode {
  const { folder } = useProject()
  return (
    <TextInput
      label="File name"
      hint={`It goes into ${folder}, and ends in .wirescope.yaml.`}
      value={name}
      placeholder="tests/tickets"
      onChange={onChange}
    />
  )
}

interface Request {
  method: string
  params: JsonText | undefined
  serverId: string | undefined
  /** The call's outcome, if it was not ok. */
  outcome?: string
}

/** The choice of a scenario to add to, or of a name for a new one. */
function useDestination(serverId: string | undefined): {
  file: string
  isReady: boolean
  fields: ReactNode
  add: (from: NewSteps['from']) => Promise<void>
} {
  const { files } = useProject()
  const { latest } = useScenarios()
  const place = usePlace()
  const likely = place.kind === 'scenario' ? place.path : latest
  const [file, setFile] = useState(files.find(({ path }) => path === likely)?.path ?? '')
  const [name, setName] = useState('')
  const add = async (from: NewSteps['from']): Promise<void> => {
    const request = { file: file || name.trim(), isNew: file === '', serverId, from }
    const { path, count, remark } = await call('scenarios.addSteps', request)
    useScenarios.setState({ latest: path })
    if (remark) toast('info', remark)
    toast('ok', `Added ${count > 1 ? `${countOf(count, 'step')} ` : ''}to ${fileName(path)}.`)
  }
  const fields = (
    <>
      <Select
        label="Scenario"
        value={file}
        options={[['', 'A new one'], ...files.map((one) => [one.path, one.name] as const)]}
        onChange={setFile}
      />
      {file === '' && <FileName name={name} onChange={setName} />}
    </>
  )
  return { file, isReady: file !== '' || name.trim() !== '', fields, add }
}

function AddStep({ method, params, serverId, outcome }: Request): ReactNode {
  const destination = useDestination(serverId)
  const { file } = destination
  const [title, setTitle] = useState('')
  const [typed, setTyped] = useState<string>()
  const plain = printJson(stepOfRequest(method, params))
  const named = useLoaded(file, () => (file === '' ? undefined : call('scenarios.withValues', file, plain, undefined)))
  const step = asObject(parseJson((named.isCurrent && named.value) || plain))
  const given = step.get('args')
  const args = typed ?? (given === undefined ? undefined : prettyJson(printJson(given)))

  const add = async (): Promise<void> => {
    const problem = args !== undefined && syntaxProblem(args)
    if (problem) throw new UserError(`The arguments are not JSON. ${problem}`)
    const whole = new Map<string, Json>([...(title.trim() ? [['name', title.trim()] as const] : []), ...step])
    if (args !== undefined) whole.set('args', parseJson(args))
    if (outcome) whole.set('expect', [new Map([['outcome', outcome]])])
    await destination.add({ step: printJson(whole) })
  }
  return (
    <Dialog
      title="Add to a scenario"
      submit={{ label: 'Add', isDisabled: !destination.isReady || !named.isCurrent, run: add }}
    >
      {destination.fields}
      <TextInput
        label="Step name"
        hint={outcome && `The step will expect the outcome ${outcome}, as this call had.`}
        value={title}
        placeholder="optional"
        onChange={setTitle}
      />
      {args !== undefined && (
        <TextArea
          label="Arguments"
          hint='"${name}" is a value that an earlier step saved, and "${env:NAME}" comes from the environment.'
          value={args}
          onChange={setTyped}
        />
      )}
    </Dialog>
  )
}

export const addToScenario = (request: Request): void =>
  showDialog(
    <InProject title="Add to a scenario">
      <AddStep {...request} />
    </InProject>,
  )

interface Rows {
  session: string
  rows: number[]
  serverId: string | undefined
}

function AddRows({ session, rows, serverId }: Rows): ReactNode {
  const { isReady, fields, add } = useDestination(serverId)
  return (
    <Dialog
      title="Add to a scenario"
      submit={{ label: 'Add', isDisabled: !isReady, run: () => add({ session, rows }) }}
    >
      <p className="muted">
        Each call among the {countOf(rows.length, 'selected row')} becomes a step that expects the same outcome. An id
        that one of them gave and a later one sent becomes a saved value.
      </p>
      {fields}
    </Dialog>
  )
}

export const addRowsToScenario = (rows: Rows): void =>
  showDialog(
    <InProject title="Add to a scenario">
      <AddRows {...rows} />
    </InProject>,
  )

function ServerSelect({ serverId, onChange }: { serverId: string; onChange: (id: string) => void }): ReactNode {
  const { saved = [] } = useServers()
  return (
    <Select
      label="Server"
      value={serverId}
      options={[['', 'None: it is given when the scenario runs'], ...saved.map((one) => [one.id, one.name] as const)]}
      onChange={onChange}
    />
  )
}

function NewScenario(): ReactNode {
  const { saved = [], states } = useServers()
  const { files } = useProject()
  const [name, setName] = useState('')
  const [serverId, setServer] = useState((saved.find(({ id }) => isOpen(states[id])) ?? saved[0])?.id ?? '')
  const run = async (): Promise<void> => {
    if (files.some((file) => file.name === name.trim())) throw new UserError('The project has a scenario of this name.')
    const { showNewStep } = await import('./step-dialog')
    showNewStep({ name: name.trim(), serverId: serverId || undefined })
  }
  return (
    <Dialog title="New scenario" submit={{ label: 'Choose its first step', isDisabled: name.trim() === '', run }}>
      <FileName name={name} onChange={setName} />
      <ServerSelect serverId={serverId} onChange={setServer} />
    </Dialog>
  )
}

export const newScenario = (): void => showDialog(<NewScenario />)

function FromSession({ session, server }: { session: string; server: string }): ReactNode {
  const { saved = [] } = useServers()
  const [name, setName] = useState('')
  const [serverId, setServer] = useState(saved.find((one) => one.name === server)?.id ?? '')
  const write = async (): Promise<void> =>
    goTo({ kind: 'scenario', path: await call('scenarios.fromSession', session, name.trim(), serverId || undefined) })
  return (
    <Dialog title="Turn into a scenario" submit={{ label: 'Write it', isDisabled: name.trim() === '', run: write }}>
      <p className="muted">
        Each call becomes a step that expects what was recorded. What the session’s rules excuse is left out, and ids
        that are sent back become saved values.
      </p>
      <FileName name={name} onChange={setName} />
      <ServerSelect serverId={serverId} onChange={setServer} />
    </Dialog>
  )
}

export const turnIntoScenario = (session: string, server: string): void =>
  showDialog(
    <InProject title="Turn into a scenario">
      <FromSession session={session} server={server} />
    </InProject>,
  )
