/** What is selected, typed and running in each server's workbench. It outlasts connections. */
import { create } from 'zustand'
import { messageOf } from '@shared/errors'
import type { CallProgress, CallRequest } from '@shared/ipc/connections'
import type { Memory, MemoryChange } from '@shared/ipc/servers'
import { type JsonText, member, stringAt } from '@shared/json/text'
import type { Presented } from '@shared/presented'
import { call, on } from '../../bridge'
import { goTo } from '../../ui/place'
import { type Entry, entryOfJson } from '../form/entry'
import { adoptId } from './request-id'

export const TABS = ['Tools', 'Resources', 'Prompts', 'Skills', 'Raw', 'Logs', 'Checks', 'Auth', 'Info'] as const

export type Tab = (typeof TABS)[number]

/** One tool, prompt, resource or console of one server. */
export interface Subject {
  serverId: string
  tab: Tab
  id: string
}

export interface CallState extends Omit<CallProgress, 'key'> {
  /** A key that is unique to this call. */
  call?: string
  /** Set only while the call runs. */
  startedAt?: number
  result?: Presented
  /** The result of the call before, to show what changed. */
  previous?: Presented
  /** What was sent is not a request, so no answer is awaited. */
  wasPosted?: boolean
}

type ByKey<Value> = Partial<Record<string, Value>>

interface Workbench {
  tabs: ByKey<Tab>
  selected: ByKey<string>
  entries: ByKey<Entry>
  memories: ByKey<Memory>
  calls: ByKey<CallState>
  /** For each server, whether its last call runs again after a restart. */
  reruns: ByKey<boolean>
}

export const useWorkbench = create<Workbench>(() => ({
  tabs: {},
  selected: {},
  entries: {},
  memories: {},
  calls: {},
  reruns: {},
}))

export function put<Part extends keyof Workbench>(part: Part, key: string, value: Workbench[Part][string]): void {
  useWorkbench.setState((state) => ({ [part]: { ...state[part], [key]: value } }))
}

export const keyOf = ({ serverId, tab, id }: Subject): string => `${serverId} ${tab} ${id}`

export function openSubject(subject: Subject, text?: string): void {
  const { serverId, tab, id } = subject
  goTo({ kind: 'server', id: serverId })
  put('tabs', serverId, tab)
  put('selected', `${serverId} ${tab}`, id)
  if (text !== undefined) fillIn(subject, text)
}

function fillIn(subject: Subject, text: string): void {
  if (subject.tab === 'Raw') adoptId(subject.serverId, text)
  put('entries', keyOf(subject), subject.tab === 'Raw' ? { json: text } : entryOfJson(text))
}

/** The place in the workbench where a request can be made again, and what to fill in there. */
export function formFor(serverId: string, request: JsonText): [Subject, JsonText] | undefined {
  const params = member(request, 'params')
  const tab = ({ 'tools/call': 'Tools', 'prompts/get': 'Prompts', 'resources/read': 'Resources' } as const)[
    stringAt(request, 'method') ?? ''
  ]
  const id = stringAt(params, tab === 'Resources' ? 'uri' : 'name')
  return tab && id !== undefined ? [{ serverId, tab, id }, member(params, 'arguments') ?? '{}'] : undefined
}

export async function loadMemory(subject: Subject): Promise<void> {
  const key = keyOf(subject)
  const memory = await call('memory.read', subject.serverId, `${subject.tab} ${subject.id}`)
  put('memories', key, memory)
  const { draft } = memory
  if (draft !== undefined && !useWorkbench.getState().entries[key]) fillIn(subject, draft)
}

export async function changeMemory(subject: Subject, change: MemoryChange): Promise<void> {
  put('memories', keyOf(subject), await call('memory.change', subject.serverId, `${subject.tab} ${subject.id}`, change))
}

type Sending = { method: string; params?: JsonText; outputSchema?: JsonText } | { verbatim: string }

const lastCalls = new Map<string, () => Promise<void>>()
/** For each subject, the key of the call that its result pane shows. */
const followed = new Map<string, string>()

/** The calls in flight, by their keys. A subject may have several, when it is run again before it has answered. */
const inFlight = new Map<string, { subject: string; sending: string; show(progress: CallState): void }>()

/** Whether this very request is still waiting for its answer. */
export const isInFlight = (subject: Subject, sending: Sending): boolean =>
  [...inFlight.values()].some((other) => other.subject === keyOf(subject) && other.sending === JSON.stringify(sending))

/** A quick call shows no spinner. Drawing one would take the processor from the server, and count as its time. */
const QUICK_MS = 40

export async function runCall(subject: Subject, sending: Sending): Promise<void> {
  const key = keyOf(subject)
  const request: CallRequest = { serverId: subject.serverId, key: crypto.randomUUID(), ...sending }
  const before = useWorkbench.getState().calls[key]
  const previous = before?.result ?? before?.previous
  lastCalls.set(subject.serverId, () => runCall(subject, sending))
  followed.set(key, request.key)
  let running: CallState = { call: request.key, startedAt: Date.now(), previous }
  const show = (progress = {}): void => {
    running = { ...running, ...progress }
    if (followed.get(key) === request.key) put('calls', key, running)
  }
  const timer = setTimeout(show, QUICK_MS)
  inFlight.set(request.key, { subject: key, sending: JSON.stringify(sending), show })
  const result = await call('calls.run', request).catch((error: unknown): Presented => ({
    status: 'failed',
    isError: true,
    message: messageOf(error),
    blocks: [],
  }))
  clearTimeout(timer)
  inFlight.delete(request.key)
  if (followed.get(key) === request.key) put('calls', key, { call: request.key, result, previous, wasPosted: !result })
}

export async function cancelCall(subject: Subject): Promise<void> {
  const running = [...inFlight].filter(([, other]) => other.subject === keyOf(subject))
  await Promise.all(running.map(([key]) => call('calls.cancel', key)))
}

on('calls.progress', ({ key, ...progress }) => inFlight.get(key)?.show(progress))

const rerunIn = new Set<string>()
const environments = new Map<string, string | undefined>()

on('connections.changed', ({ serverId, session, phase, isRestart, environment }) => {
  // A call that was meant for one environment is never repeated in another.
  if (environments.get(serverId) !== environment) lastCalls.delete(serverId)
  environments.set(serverId, environment)
  if (phase !== 'connected' || !isRestart || rerunIn.has(session)) return
  rerunIn.add(session)
  if (useWorkbench.getState().reruns[serverId]) void lastCalls.get(serverId)?.()
})
