import { CirclePause, X } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { messageOf } from '@shared/errors'
import { type Action, describeAction, type InterceptRule } from '@shared/intercept'
import { Button, IconButton } from '../../ui/button'
import { Dialog, Labelled, showDialog } from '../../ui/dialog'
import { Check, Select, TextInput } from '../../ui/inputs'
import { Notice } from '../../ui/notice'
import { useServers } from '../servers/store'
import { useSessions } from '../sessions/store'
import { addRule, setRules, useTaps } from './store'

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

const showRules = (): void => showDialog(<Rules />)

export function RulesButton(): ReactNode {
  const count = useTaps(({ rules }) => rules.filter(({ isOn }) => isOn).length)
  return (
    <Button
      look="quiet"
      aria-label={count > 0 ? `Breakpoints ${count}` : 'Breakpoints'}
      title="Breakpoints and faults"
      aria-pressed={count > 0}
      onClick={showRules}
    >
      <CirclePause /> <span className="roomier">Breakpoints</span> {count > 0 && <span className="warn">{count}</span>}
    </Button>
  )
}

function Rules(): ReactNode {
  const { rules } = useTaps()
  return (
    <Dialog title="Breakpoints and faults" width={680}>
      <p className="muted">
        They apply to taps and to this window’s connections, and end when it closes. The first rule that matches a frame
        decides.
      </p>
      <div className="stack" role="list" aria-label="Rules">
        {rules.map((rule, at) => (
          <div key={at} className="row" role="listitem">
            <Check checked={rule.isOn} onChange={(isOn) => void setRules(rules.with(at, { ...rule, isOn }))}>
              <span>
                {describeAction(rule)} {rule.filter.trim() ? <code>{rule.filter}</code> : 'every frame'}{' '}
                {SIDES.find(([side]) => side === rule.from)?.[1].replace('the server', rule.server ?? 'any server')}
              </span>
            </Check>
            <span className="spacer" />
            <IconButton
              icon={X}
              label={`Remove rule ${at + 1}`}
              onClick={() => void setRules(rules.toSpliced(at, 1))}
            />
          </div>
        ))}
      </div>
      <NewRule />
    </Dialog>
  )
}

function NewRule(): ReactNode {
  const [fields, setFields] = useState({
    filter: 'method:tools/call',
    from: 'client' as InterceptRule['from'],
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
  const names = new Set([...(useServers(({ saved }) => saved) ?? []).map(({ name }) => name), ...(tapped ?? [])])
  const text = (label: string, key: keyof typeof fields): ReactNode => (
    <Labelled label={label}>
      <TextInput className="mono" {...bind(key)} />
    </Labelled>
  )
  const add = (): void => {
    const rule = {
      ...fields,
      isOn: true,
      server: fields.server || undefined,
      ms: Number(fields.ms),
      code: Number(fields.code),
    }
    addRule(rule).then(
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
          <Select<string> options={[['', 'any server'], ...names]} {...bind('server')} />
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
          Add the rule
        </Button>
      </div>
    </div>
  )
}
