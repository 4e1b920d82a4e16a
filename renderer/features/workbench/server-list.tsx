import { Plus, Radio } from 'lucide-react'
import type { ReactNode } from 'react'
import { IconButton } from '../../ui/button'
import { ListBox, sectionSize } from '../../ui/list-box'
import { showMenuAt } from '../../ui/menu'
import { Notice } from '../../ui/notice'
import { goTo, usePlace } from '../../ui/place'
import { statusOf } from '../client/status'
import { connect, useServers } from '../client/store'
import { editServer } from '../config/editor'
import { useTapped } from '../tap/store'
import { serverMenu } from './server-menu'

export function ServerList(): ReactNode {
  const { saved: read, states, problem } = useServers()
  const saved = read ?? []
  const place = usePlace()
  const tapped = useTapped(({ ids }) => ids)
  return (
    <section style={saved.length > 0 ? sectionSize(saved.length) : undefined}>
      <header className="row">
        <h2>Servers</h2>
        <IconButton icon={Plus} label="Add a server" onClick={() => editServer()} />
      </header>
      {problem && <Notice tone="bad">{problem}</Notice>}
      {saved.length === 0 ? (
        <p className="muted">{read && 'None yet.'}</p>
      ) : (
        <ListBox
          label="Servers"
          items={saved}
          selected={saved.find(({ id }) => place.kind === 'server' && place.id === id)}
          onSelect={({ id }) => goTo({ kind: 'server', id })}
          onActivate={({ id }) => states[id]?.phase !== 'connected' && connect(id)}
          onMenu={(event, server) => showMenuAt(event, serverMenu(server))}
        >
          {(server) => {
            const { icon, word } = statusOf(server, states[server.id])
            return (
              <>
                {icon}
                <span className="ellipsis" title={server.name} {...{ elementtiming: 'server' }}>
                  {server.name}
                </span>
                {tapped.includes(server.id) && (
                  <Radio className="muted" role="img" aria-label="tapped in its host">
                    <title>{`Tapped in ${server.source?.path}`}</title>
                  </Radio>
                )}
                <small className="muted">{word}</small>
              </>
            )
          }}
        </ListBox>
      )}
    </section>
  )
}
