import { Command } from 'cmdk'
import { type ReactNode, useState } from 'react'
import { stringAt } from '@shared/json/text'
import { closeDialog, showDialog } from '../../ui/dialog'
import { goTo } from '../../ui/place'
import { type Action, screenActions } from '../../ui/screen-actions'
import { connect, listKey, useServers } from '../client/store'
import { HUB_TABS, openHub } from '../hub/store'
import { openHit, useToolHits } from '../search/use-tool-hits'
import { formatShortTime, useSessions } from '../session/store'
import { showSettings } from '../settings/dialog'
import { openSubject } from '../workbench/store'
import { showKeys, showNotices } from './help'
import { STARTS } from './welcome'

const MAX_SHOWN = 40
const TABS = [
  ['prompts', 'Prompts', 'prompt'],
  ['resources', 'Resources', 'resource'],
  ['templates', 'Resources', 'template'],
] as const

export const showPalette = (): void => showDialog(<Palette all={[...screenActions(), ...destinations()]} />)

function destinations(): Action[] {
  const { saved = [], states, lists } = useServers.getState()
  return [
    ...saved.map(({ id, name }) => ({ label: name, hint: 'server', run: () => goTo({ kind: 'server', id }) })),
    ...saved.flatMap(({ id: serverId, name }) =>
      TABS.flatMap(([list, tab, noun]) =>
        (lists[listKey(serverId, list)]?.items ?? []).map(({ id, title, json }) => ({
          label: id,
          names: [...new Set([title, stringAt(json, 'name')])].filter((other) => other && other !== id).join(' · '),
          hint: `${noun} of ${name}`,
          run: () => openSubject({ serverId, tab, id }),
        })),
      ),
    ),
    ...saved.map(({ id, name }) => ({
      label: `${states[id]?.phase === 'connected' ? 'Restart' : 'Connect'} ${name}`,
      hint: 'action',
      run: () => connect(id),
    })),
    ...STARTS.map(([label, run]) => ({ label, hint: 'action', run })),
    { label: 'Settings', hint: 'action', run: showSettings },
    { label: 'Keys and filters', hint: 'action', run: showKeys },
    { label: 'Third-party notices', hint: 'action', run: showNotices },
    ...HUB_TABS.map((tab) => ({ label: tab, hint: 'all servers', run: () => openHub(tab) })),
    ...(useSessions.getState().list ?? []).map(({ path, name, startedAt }) => ({
      label: name,
      hint: `session, ${formatShortTime(startedAt)}`,
      run: () => goTo({ kind: 'session', path }),
    })),
  ]
}

function choose(run: Action['run']): void {
  closeDialog()
  setTimeout(run)
}

function Palette({ all }: { all: Action[] }): ReactNode {
  const [query, setQuery] = useState('')
  const { hits = [] } = useToolHits(query).value ?? {}
  const words = query.toLowerCase().split(/\s+/).filter(Boolean)
  const tools = (words.length > 0 ? hits : []).map((hit) => ({
    label: hit.name,
    hint: `tool of ${hit.server}${hit.clashes.length > 0 ? `, also in ${hit.clashes.join(', ')}` : ''}`,
    run: () => openHit(hit),
  }))
  const matching = all.filter(({ label, names = '', hint }) =>
    words.every((word) => `${label} ${names} ${hint}`.toLowerCase().includes(word)),
  )
  const distinct = new Map<string, Action>(
    [...matching.slice(0, MAX_SHOWN), ...tools].map((found) => [`${found.label} ${found.hint}`, found]),
  )
  const isExact = ([, { label }]: [string, Action]): number =>
    Number(label.toLowerCase().replace(/…$/, '') === words.join(' '))
  const shown = [...distinct].sort((a, b) => isExact(b) - isExact(a))
  const [moved, setMoved] = useState<{ query: string; first?: string; to: string }>()
  const first = shown[0]?.[0]
  return (
    <Command.Dialog
      open
      label="Go to anything"
      shouldFilter={false}
      // Tools arrive a moment after the rest, so the selection goes back to the first item whenever that changes.
      value={moved?.query === query && moved.first === first ? moved.to : (first ?? '')}
      onValueChange={(to) => setMoved({ query, first, to })}
      onOpenChange={closeDialog}
      overlayClassName="overlay"
      contentClassName="stack dialog palette"
    >
      <Command.Input
        className="input"
        placeholder="A server, session or action, or what a tool should do"
        value={query}
        onValueChange={setQuery}
      />
      <Command.List>
        <Command.Empty className="muted padded">Nothing matches.</Command.Empty>
        {shown.map(([key, { label, names, hint, run }]) => (
          <Command.Item key={key} value={key} className="row" onSelect={() => choose(run)}>
            <span className="ellipsis spacer">
              {names || label} {names && <code className="muted">{label}</code>}
            </span>
            <small className="muted ellipsis">{hint}</small>
          </Command.Item>
        ))}
      </Command.List>
    </Command.Dialog>
  )
}
