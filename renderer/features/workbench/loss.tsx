import type { ReactNode } from 'react'
import type { ConnectionState } from '@shared/ipc/connections'
import type { SavedServer } from '@shared/server'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { DiagnosisView } from '../../ui/diagnosis'
import { Notice } from '../../ui/notice'
import { wayPast } from '../auth/banners'
import { Stderr } from './stderr'

/** Why a connection failed, or was lost. */
export function Loss({ server, state }: { server: SavedServer; state: ConnectionState | undefined }): ReactNode {
  if (state?.phase !== 'failed' || !state.loss) return null
  const { diagnosis, message, stderr } = state.loss
  return (
    <Notice
      tone="bad"
      action={
        wayPast(server, state) ??
        (state.isWatched && <Button onClick={() => call('connections.close', server.id)}>Stop watching</Button>)
      }
    >
      {diagnosis ? <DiagnosisView diagnosis={diagnosis} /> : <p>{message}</p>}
      {state.isWatched && <p>It starts again at the next save.</p>}
      {stderr && <Stderr text={stderr} session={state.session} />}
    </Notice>
  )
}
