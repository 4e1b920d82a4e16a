import { Radio } from 'lucide-react'
import type { ReactNode } from 'react'
import { Truncated } from '../../ui/layout'
import { ListBox, sectionSize } from '../../ui/list-box'
import { goTo, usePlace } from '../../ui/place'
import { useSessions } from '../session/store'
import { useTaps } from './store'

export function TapList(): ReactNode {
  const live = useTaps((taps) => taps.live)
  const list = useSessions((sessions) => sessions.list)
  const place = usePlace()
  const taps = live.map((path) => list?.find((session) => session.path === path)).filter((tap) => tap !== undefined)
  if (taps.length === 0) return null
  return (
    <section style={sectionSize(taps.length)}>
      <header className="row">
        <h2>Taps</h2>
      </header>
      <ListBox
        label="Taps"
        items={taps}
        selected={taps.find(({ path }) => place.kind === 'session' && place.path === path)}
        onSelect={({ path }) => goTo({ kind: 'session', path })}
      >
        {({ name }) => (
          <>
            <Radio className="ok" role="img" aria-label="live" />
            <Truncated text={name} />
          </>
        )}
      </ListBox>
    </section>
  )
}
