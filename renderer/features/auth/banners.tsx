import type { ReactNode } from 'react'
import type { ConnectionState } from '@shared/ipc/connections'
import type { SavedServer } from '@shared/server'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { confirm, Dialog, showDialog } from '../../ui/dialog'
import { Notice } from '../../ui/notice'
import { copy } from '../../ui/toast'
import { useKeeping } from '../servers/keeping'
import { connect, loadServers } from '../servers/store'

const begin = (serverId: string): void => void call('connections.signIn', serverId)

function WhereToKeep({ serverId }: { serverId: string }): ReactNode {
  const { notice, commit } = useKeeping(true)
  return (
    <Dialog
      title="Where to keep the token"
      submit={{ label: 'Continue', run: () => commit().then(() => begin(serverId)) }}
    >
      {notice}
    </Dialog>
  )
}

export async function signIn(serverId: string): Promise<void> {
  if (await call('secrets.keeping')) begin(serverId)
  else showDialog(<WhereToKeep serverId={serverId} />)
}

export function SignInBanner({ state }: { state: ConnectionState | undefined }): ReactNode {
  const { waitingAt, need } = state?.auth ?? {}
  if (!state || state.phase === 'closed') return null
  if (waitingAt) {
    const actions = (
      <>
        <Button onClick={() => void copy(waitingAt)}>Copy the address</Button>
        <Button onClick={() => void call('connections.cancelSignIn', state.serverId)}>Cancel</Button>
      </>
    )
    return (
      <Notice tone="info" action={actions}>
        Sign in at {new URL(waitingAt).host} in your browser. Wirescope is waiting for it to come back.
      </Notice>
    )
  }
  if (!need || state.phase === 'connecting') return null
  const action = (
    <Button look="primary" onClick={() => void signIn(state.serverId)}>
      {need.scope ? 'Ask for the scope' : 'Sign in'}
    </Button>
  )
  return (
    <Notice tone="warn" action={action}>
      {need.scope
        ? `The token lacks the scope ${need.scope}.`
        : 'This server wants you to sign in. That opens your browser.'}
    </Notice>
  )
}

export function TrustButton({ server, fingerprint }: { server: SavedServer; fingerprint: string }): ReactNode {
  if (server.transport === 'stdio') return null
  const trust = async (): Promise<void> => {
    await call('servers.save', { ...server, tls: { ...server.tls, fingerprint } }, server.id)
    await loadServers()
    void connect(server.id)
  }
  const warning = `Nothing vouches for it, so check with the server's owner that its SHA-256 fingerprint is ${fingerprint}. The exception holds for ${server.name} and this certificate alone.`
  return (
    <Button onClick={() => confirm('Trust this certificate?', warning, 'Trust it', trust)}>Make an exception…</Button>
  )
}
