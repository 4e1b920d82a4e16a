import { Command } from 'cmdk'
import { type ReactNode, useMemo, useState } from 'react'
import { closeDialog, showDialog } from '../../ui/dialog'
import { connect, listKey, useServers } from '../servers/store'
import { whenOf } from '../sessions/session-list'
import { useSessions } from '../sessions/store'
import { openSubject } from '../workbench/store'
import { goTo } from './place'
import { STARTS } from './welcome'

interface Destination {
  label: string
  hint: string
  run: () => unknown
}

const MOST_SHOWN = 40
const TABS = [
  ['tools', 'Tools', 'tool'],
  ['prompts', 'Prompts', 'prompt'],
  ['resources', 'Resources', 'resource'],
] as const

export const showPalette = (): void => showDialog(<Palette />)

function destinations(): Destination[] {
  const { saved = [], states, lists } = useServers.getState()
  return [
    ...saved.map(({ id, name }) => ({ label: name, hint: 'server', run: () => goTo({ kind: 'server', id }) })),
    ...saved.flatMap(({ id: serverId, name }) =>
      TABS.flatMap(([list, tab, noun]) =>
        (lists[listKey(serverId, list)]?.items ?? []).map(({ id }) => ({
          label: id,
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
    ...STARTS.map(({ label, run }) => ({ label, hint: 'action', run })),
    ...(useSessions.getState().list ?? []).map(({ path, name, startedAt }) => ({
      label: name,
      hint: `session, ${whenOf(startedAt)}`,
      run: () => goTo({ kind: 'session', path }),
    })),
  ]
}

function Palette(): ReactNode {
  const [query, setQuery] = useState('')
  const all = useMemo(() => destinations(), [])
  const words = query.toLowerCase().split(/\s+/).filter(Boolean)
  const shown = all
    .filter(({ label, hint }) => words.every((word) => `${label} ${hint}`.toLowerCase().includes(word)))
    .slice(0, MOST_SHOWN)
  return (
    <Command.Dialog
      open
      label="Go to anything"
      shouldFilter={false}
      onOpenChange={closeDialog}
      overlayClassName="overlay"
      contentClassName="dialog palette"
    >
      <Command.Input
        className="input"
        placeholder="A server, tool, prompt, session or action"
        value={query}
        onValueChange={setQuery}
      />
      <Command.List>
        <Command.Empty className="muted padded">Nothing matches.</Command.Empty>
        {shown.map(({ label, hint, run }, at) => (
          <Command.Item
            key={`${at} ${label}`}
            value={`${at} ${label}`}
            className="row"
            onSelect={() => (closeDialog(), void setTimeout(run))}
          >
            <span className="ellipsis spacer">{label}</span>
            <small className="muted">{hint}</small>
          </Command.Item>
        ))}
      </Command.List>
    </Command.Dialog>
  )
}
