import type { ReactNode } from 'react'
import type { SavedServer } from '@shared/server'
import { Button } from '../../ui/button'
import { showDialog } from '../../ui/dialog'
import { Checks } from '../check/checks'
import { useConnection } from '../client/store'
import { GenerateDialog } from './generate-dialog'
import { ProbeDialog } from './probe-dialog'

export function ServerChecks({ server }: { server: SavedServer }): ReactNode {
  const state = useConnection(server.id)
  return (
    <Checks session={state?.session}>
      <Button disabled={state?.phase !== 'connected'} onClick={() => showDialog(<ProbeDialog server={server} />)}>
        Probe…
      </Button>
      <Button onClick={() => showDialog(<GenerateDialog server={server} />)}>Generate inputs…</Button>
    </Checks>
  )
}
