import { CirclePause, X } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { messageOf } from '@shared/errors'
import { GATEWAY_SERVER } from '@shared/hub'
import { type Action, type Breakpoint, describeAction } from '@shared/intercept'
import { Button, IconButton } from '../../ui/button'
import { Dialog, showDialog } from '../../ui/dialog'
import { bindTo } from '../../ui/fields'
import { Checkbox, Select, TextInput } from '../../ui/inputs'
import { Notice } from '../../ui/notice'
import { useServers } from '../client/store'
import { useSessions } from '../session/store'
import { addBreakpoint, setBreakpoints, useTaps } from './store'

const ACTIONS = {
  hold: 'Hold it: a breakpoint',
  delay: 'Delay it',
  error: 'Return an error',
  replace: 'Replace a part',
  drop: 'Drop it',
  cut: 'Cut the connection',
}
const SIDES = { client: 'to the server', server: 'from the server', either: 'in either direction' }

export function BreakpointsButton(): ReactNode {
  const count = useTaps(({ breakpoints }) => breakpoints.filter(({ isOn }) => isOn).length)
  return (
    <Button
      look="quiet"
      aria-label={count > 0 ? `Breakpoints ${count}` : 'Breakpoints'}
      title="Breakpoints and faults"
      aria-pressed={count > 0}
      onClick={() => showDialog(<Breakpoints />)}
    >
      <CirclePause /> <span className="roomier">Breakpoints</span> {count > 0 && <span className="warn">{count}</span>}
    </Button>
  )
}

function Breakpoints(): ReactNode {
  const { breakpoints } = useTaps()
  return (
    <Dialog title="Breakpoints and faults" width={680}>
      <p className="muted">
        They apply to taps, to the gateway and to this window’s connections, and end when it closes. The first
        breakpoint that matches a frame decides.
      </p>
      <div className="stack" role="list" aria-label="Breakpoints">
        {breakpoints.map((breakpoint, at) => (
          <div key={at} className="row" role="listitem">
            <Checkbox
              checked={breakpoint.isOn}
              onChange={(isOn) => setBreakpoints(breakpoints.with(at, { ...breakpoint, isOn }))}
            >
              <span>
                {describeAction(breakpoint)}{' '}
                {breakpoint.filter.trim() ? <code>{breakpoint.filter}</code> : 'every frame'}{' '}
                {SIDES[breakpoint.from].replace('the server', breakpoint.server ?? 'any server')}
              </span>
            </Checkbox>
            <span className="spacer" />
            <IconButton
              icon={X}
              label={`Remove breakpoint ${at + 1}`}
              onClick={() => setBreakpoints(breakpoints.toSpliced(at, 1))}
            />
          </div>
        ))}
      </div>
      <NewBreakpoint />
    </Dialog>
  )
}

function NewBreakpoint(): ReactNode {
  const [fields, setFields] = useState({
    filter: 'method:tools/call',
    from: 'client' as Breakpoint['from'],
    server: '',
    action: 'hold' as Action['action'],
    ms: '2000',
    code: '-32603',
    message: 'Injected fault',
    path: '$.result.content[0].text',
    value: '"changed"',
  })
  const [problem, setProblem] = useState<string>()
  const bind = bindTo(fields, setFields)
  // A part is nearly always replaced in the server's answer.
  const setAction = (action: Action['action']): void =>
    setFields({ ...fields, action, from: action === 'replace' ? 'server' : fields.from })
  const { live } = useTaps()
  const { list = [] } = useSessions()
  const tapped = list.filter(({ path }) => live.includes(path)).map(({ server }) => server?.name ?? '')
  const saved = useServers((servers) => servers.saved) ?? []
  const others = [...new Set([...tapped.filter(Boolean), GATEWAY_SERVER.name])].filter(
    (name) => !saved.some((one) => one.name === name),
  )
  const targets = [['', 'any server'] as const, ...saved.map(({ id, name }) => [id, name] as const), ...others]
  const text = (label: string, key: Exclude<keyof typeof fields, 'from' | 'action'>): ReactNode => (
    <TextInput label={label} className="mono" {...bind(key)} />
  )
  const add = (): void => {
    const chosen = saved.find(({ id }) => id === fields.server)
    const breakpoint = {
      ...fields,
      isOn: true,
      server: chosen?.name ?? (fields.server || undefined),
      saved: chosen && { id: chosen.id },
      ms: Number(fields.ms),
      code: Number(fields.code),
    }
    addBreakpoint(breakpoint).then(
      () => setProblem(undefined),
      (error: unknown) => setProblem(messageOf(error)),
    )
  }
  return (
    <div className="card stack">
      <div className="columns">
        {text('Frames that match', 'filter')}
        <Select label="Going" options={SIDES} {...bind('from')} />
        <Select<string> label="Of" options={targets} {...bind('server')} />
      </div>
      <div className="columns">
        <Select label="Do" options={ACTIONS} value={fields.action} onChange={setAction} />
        {fields.action === 'delay' && text('Milliseconds', 'ms')}
        {fields.action === 'error' && text('Code', 'code')}
        {fields.action === 'error' && text('Message', 'message')}
        {fields.action === 'replace' && text('JSONPath', 'path')}
        {fields.action === 'replace' && text('New value, as JSON', 'value')}
      </div>
      {problem && <Notice tone="bad">{problem}</Notice>}
      <div className="row">
        <Button look="primary" onClick={add}>
          Add the breakpoint
        </Button>
      </div>
    </div>
  )
}
