import type { ReactNode } from 'react'
import type { SavedServer } from '@shared/server'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { Dialog, showDialog } from '../../ui/dialog'
import { DiffEditor } from '../../ui/editor'
import { Notice } from '../../ui/notice'
import { toast } from '../../ui/toast'
import { useLoaded } from '../../ui/use-loaded'
import { loadTapped, useTapped } from './store'

/** Lines around the change. The rest of the file holds other servers, and their secrets. */
const CONTEXT = 3

export const showTapDialog = (server: SavedServer): void => showDialog(<TapDialog server={server} />)

export function TapButton({ server }: { server: SavedServer }): ReactNode {
  const isTapped = useTapped(({ ids }) => ids.includes(server.id))
  return <Button onClick={() => showTapDialog(server)}>{isTapped ? 'Stop tapping…' : 'Tap in its host…'}</Button>
}

function changedPart(before: string, after: string): { before: string; after: string } {
  const old = before.split('\n')
  const next = after.split('\n')
  const first = Math.max(0, old.findIndex((line, at) => line !== next[at]) - CONTEXT)
  const fromEnd = Math.max(0, old.toReversed().findIndex((line, at) => line !== next.at(-1 - at)) - CONTEXT)
  const part = (lines: string[]): string => lines.slice(first, lines.length - fromEnd).join('\n')
  return { before: part(old), after: part(next) }
}

function TapDialog({ server }: { server: SavedServer }): ReactNode {
  const { value: plan, error } = useLoaded(server.id, () => call('taps.plan', server.id))
  const apply = async (): Promise<void> => {
    const backup = await call('taps.apply', server.id, plan?.before ?? '')
    await loadTapped()
    toast('ok', `${plan?.isTapped ? 'Restored' : 'Tapped'}. Restart the server in its host. The backup is ${backup}`)
  }
  return (
    <Dialog
      title={plan?.isTapped ? `Stop tapping ${server.name}` : `Tap ${server.name} in its host`}
      width={880}
      submit={plan && { label: plan.isTapped ? 'Restore it' : 'Tap it', run: apply }}
    >
      {error && <Notice tone="bad">{error}</Notice>}
      {plan && (
        <>
          <p>
            {plan.isTapped
              ? 'The host will run the server itself again. Other changes to the file stay.'
              : 'The host will run the server through Wirescope, which records it even when this window is closed.'}{' '}
            This changes <code>{plan.path}</code>, and keeps a backup.
          </p>
          {plan.warning && <Notice tone="warn">{plan.warning}</Notice>}
          <div className="pane" style={{ flex: 'none', height: 280 }}>
            <DiffEditor {...changedPart(plan.before, plan.after)} />
          </div>
        </>
      )}
    </Dialog>
  )
}
