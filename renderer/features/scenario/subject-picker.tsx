/** The list of what a step can do: the tools, prompts and resources of the scenario's server. */
import { type KeyboardEvent, type ReactNode, type Ref, useEffect, useState } from 'react'
import type { ListItem } from '@shared/ipc/connections'
import type { Offer, ScenarioRequest } from '@shared/ipc/scenarios'
import { literal } from '@shared/scenario'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { ProblemText } from '../../ui/diagnosis'
import { TextInput } from '../../ui/inputs'
import { stopJob } from '../../ui/job-progress'
import { ListBox } from '../../ui/list-box'
import { Notice } from '../../ui/notice'
import { useLoaded } from '../../ui/use-loaded'
import { useConnection, useListed } from '../client/store'
import type { Subject } from './step-json'

export type Choice = Subject & { item?: ListItem }

export interface OfferSource extends Partial<Pick<ScenarioRequest, 'path' | 'serverId'>> {
  /** The file's own server, if no saved one takes its place. */
  own?: { name: string; asks?: string[]; savedId?: string }
}

export interface Offering {
  choices: Choice[]
  /** Says why the list is not there yet, or not whole. */
  notice: ReactNode
}

/** What was read from a server that is not connected, so that each new step does not start it again. */
const offers = new Map<string, Offer>()

export function useOffering({ path, serverId, own }: OfferSource): Offering & { listAgain?: () => void } {
  const savedId = serverId ?? own?.savedId ?? ''
  const isConnected = useConnection(savedId)?.phase === 'connected'
  const live = {
    tools: useListed(savedId, 'tools')?.items ?? [],
    prompts: useListed(savedId, 'prompts')?.items ?? [],
    resources: useListed(savedId, 'resources')?.items ?? [],
  }
  const [agreed, setAgreed] = useState<string[]>()
  const [readings, setReadings] = useState(0)
  const key = serverId ?? `${path} ${own?.name}`
  const asks = serverId === undefined && !agreed ? own?.asks : undefined
  const mustStart = !isConnected && !asks && (serverId !== undefined || own !== undefined)
  const { value, error, isCurrent } = useLoaded(`${key} ${mustStart} ${readings}`, async () => {
    if (mustStart && !offers.has(key)) offers.set(key, await call('scenarios.offer', { path, serverId, agreed }))
    return offers.get(key)
  })
  useEffect(
    () => () => {
      void stopJob('offer')
    },
    [],
  )
  const listAgain = (): void => {
    offers.delete(key)
    setReadings(readings + 1)
  }
  const offer = isConnected ? live : value
  const choicesOf = (action: Subject['action'], items: ListItem[] = []): Choice[] =>
    items.map((item) => ({ action, name: literal(item.id), item }))
  const choices = [
    ...choicesOf('call', offer?.tools),
    ...choicesOf('prompt', offer?.prompts),
    ...choicesOf('read', offer?.resources),
  ]
  if (offer) choices.push({ action: 'list', name: 'tools' })

  const notice = (): ReactNode => {
    if (isConnected) return null
    if (asks)
      return (
        <Notice tone="warn" action={<Button onClick={() => setAgreed(asks)}>Agree and start</Button>}>
          To list its tools, the server that this scenario brings must run as you. Agree only if you trust the project.
          <pre>{asks.join('\n')}</pre>
        </Notice>
      )
    if (!mustStart) return <Notice tone="info">No server is chosen, so there is no list. Type a tool’s name.</Notice>
    if (!isCurrent)
      return (
        <p className="row">
          <progress aria-label="Listing" /> Asking the server for its tools…
        </p>
      )
    const problem = error ?? value?.problem
    return (
      problem && (
        <Notice tone="bad">
          <ProblemText text={problem} />
        </Notice>
      )
    )
  }
  return { choices, notice: notice(), listAgain: mustStart && isCurrent ? listAgain : undefined }
}

export const isSameSubject = (a: Subject | undefined, b: Subject): boolean =>
  a?.action === b.action && a.name === b.name

interface SubjectPickerProps {
  choices: Choice[]
  subject: Subject | undefined
  filter: Ref<HTMLInputElement>
  /** `isFinal` is for a click or Enter, after which the form takes the keyboard. */
  onChoose: (subject: Subject, isFinal: boolean) => void
  children?: ReactNode
}

export function SubjectPicker({ choices, subject, filter, onChoose, children }: SubjectPickerProps): ReactNode {
  const [query, setQuery] = useState('')
  const words = query.toLowerCase().split(/\s+/).filter(Boolean)
  const has = (text: string): boolean => words.every((word) => text.toLowerCase().includes(word))
  const rankOf = ({ name }: Choice): number => Number(name !== query.trim()) + Number(!has(name))
  const shown = choices
    .filter(({ name, item }) => has(`${name} ${item?.title ?? ''} ${item?.description ?? ''}`))
    .sort((a, b) => rankOf(a) - rankOf(b))
  // A step may call a tool that is not listed, as a test of the refusal does.
  if (shown.length === 0 && words.length === 1)
    shown.push({ action: query.includes('://') ? 'read' : 'call', name: query.trim() })
  const selected = shown.find((choice) => isSameSubject(subject, choice))
  const [isBrowsing, setBrowsing] = useState(false)
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.ctrlKey || event.metaKey || event.nativeEvent.isComposing) return
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key]
    if (step === undefined && event.key !== 'Enter') return
    event.preventDefault()
    const from = selected ? shown.indexOf(selected) : -1
    const next = step === undefined ? ((isBrowsing || query === '') && selected) || shown[0] : shown[from + step]
    setBrowsing(true)
    if (next) onChoose(next, step === undefined)
  }
  return (
    <div className="pane subjects">
      <div className="row catalog-filter">
        <TextInput
          ref={filter}
          type="search"
          aria-label="Find a tool"
          placeholder="Find a tool"
          value={query}
          onChange={(typed) => {
            setQuery(typed)
            setBrowsing(false)
          }}
          onKeyDown={onKeyDown}
        />
        {children}
      </div>
      <ListBox
        label="What the step does"
        items={shown}
        selected={selected}
        onSelect={(choice, isClick) => onChoose(choice, isClick)}
        onActivate={(choice) => onChoose(choice, true)}
      >
        {({ action, name, item }) => (
          <>
            <span className="mono ellipsis" title={name}>
              {action === 'list' ? `list ${name}` : name}
            </span>
            {item && action !== 'call' && <small className="muted">{action === 'read' ? 'resource' : action}</small>}
            {item?.effect === 'destructive' && <small className="warn">destructive</small>}
            {!item && action !== 'list' && <small className="muted">not listed</small>}
          </>
        )}
      </ListBox>
    </div>
  )
}
