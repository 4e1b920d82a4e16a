import { CirclePause, X } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { messageOf } from '@shared/errors'
import { GATEWAY_SERVER } from '@shared/hub'
import { type Action, type Breakpoint, describeAction } from '@shared/intercept'
import { Button, IconButton } from '../../ui/button'
import { Dialog, Labelled, showDialog } from '../../ui/dialog'
import { Check, Select, TextInput } from '../../ui/inputs'
import { Notice } from '../../ui/notice'
import { useServers } from '../client/store'
import { useSessions } from '../session/store'
import { addBreakpoint, setBreakpoints, useTaps } from './store'

const ACTIONS = [
  ['hold', 'Hold it: a breakpoint'],
  ['delay', 'Delay it'],
  ['error', 'Return an error'],
  ['replace', 'Replace a part'],
  ['drop', 'Drop it'],
  ['cut', 'Cut the connection'],
] as const
const SIDES = [
  ['client', 'to the server'],
  ['server', 'from the server'],
  ['either', 'in either direction'],
] as const

const showBreakpoints = (): void => showDialog(<Breakpoints />)

export function BreakpointsButton(): ReactNode {
  const count = useTaps(({ breakpoints }) => breakpoints.filter(({ isOn }) => isOn).length)
  return (
    <Button
      look="quiet"
      aria-label={count > 0 ? `Breakpoints ${count}` : 'Breakpoints'}
      title="Breakpoints and faults"
      aria-pressed={count > 0}
      onClick={showBreakpoints}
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
            <Check
              checked={breakpoint.isOn}
              onChange={(isOn) => void setBreakpoints(breakpoints.with(at, { ...breakpoint, isOn }))}
            >
              <span>
                {describeAction(breakpoint)}{' '}
                {breakpoint.filter.trim() ? <code>{breakpoint.filter}</code> : 'every frame'}{' '}
                {SIDES.find(([side]) => side === breakpoint.from)?.[1].replace(
                  'the server',
                  breakpoint.server ?? 'any server',
                )}
              </span>
            </Check>
            <span className="spacer" />
            <IconButton
              icon={X}
              label={`Remove breakpoint ${at + 1}`}
              onClick={() => void setBreakpoints(breakpoints.toSpliced(at, 1))}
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
  const bind = <Key extends keyof typeof fields>(
    key: Key,
  ): { value: (typeof fields)[Key]; onChange: (value: string) => void } => ({
    value: fields[key],
    onChange: (value) =>
      setFields({ ...fields, [key]: value, ...(value === 'replace' && key === 'action' && { from: 'server' }) }),
  })
  const { live } = useTaps()
  const tapped = useSessions(({ list }) => list)?.flatMap(
    ({ path, server }) => (live.includes(path) && server?.name) || [],
  )
  const saved = useServers((servers) => servers.saved) ?? []
  const others = [...new Set([...(tapped ?? []), GATEWAY_SERVER.name])].filter(
    (name) => !saved.some((one) => one.name === name),
  )
  const targets: Array<[string, string]> = [
    ['', 'any server'],
    ...saved.map(({ id, name }): [string, string] => [id, name]),
    ...others.map((name): [string, string] => [name, name]),
  ]
  const text = (label: string, key: keyof typeof fields): ReactNode => (
    <Labelled label={label}>
      <TextInput className="mono" {...bind(key)} />
    </Labelled>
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
        <Labelled label="Going">
          <Select options={SIDES} {...bind('from')} />
        </Labelled>
        <Labelled label="Of">
          <Select<string> options={targets} {...bind('server')} />
        </Labelled>
      </div>
      <div className="columns">
        <Labelled label="Do">
          <Select options={ACTIONS} {...bind('action')} />
        </Labelled>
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
