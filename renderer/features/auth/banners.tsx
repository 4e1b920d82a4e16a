import type { ReactNode } from 'react'
import { printable } from '@shared/format'
import { withHelperAllowed } from '@shared/import'
import type { ConnectionState } from '@shared/ipc/connections'
import { type AuthChoice, NO_RESOURCE } from '@shared/oauth'
import type { RemoteServer, SavedServer } from '@shared/server'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { confirm, Dialog, showDialog } from '../../ui/dialog'
import { Notice } from '../../ui/notice'
import { copy } from '../../ui/toast'
import { connect, updateServer, useServers } from '../client/store'
import { useSecretStorage } from '../secrets/storage'

const beginSignIn = (serverId: string): void => {
  void call('connections.signIn', serverId)
}

async function saveAndConnect(server: SavedServer): Promise<void> {
  await updateServer(server)
  void connect(server.id)
}

function WhereToKeep({ serverId }: { serverId: string }): ReactNode {
  const { notice, commit } = useSecretStorage(true)
  return (
    <Dialog
      title="Where to keep the token"
      submit={{ label: 'Continue', run: () => commit().then(() => beginSignIn(serverId)) }}
    >
      {notice}
    </Dialog>
  )
}

export async function signIn(serverId: string): Promise<void> {
  if (await call('secrets.keeping')) beginSignIn(serverId)
  else showDialog(<WhereToKeep serverId={serverId} />)
}

type Remote = RemoteServer & { id: string }

function ChoiceBanner({ server, choice }: { server: Remote; choice: AuthChoice }): ReactNode {
  const { setting, value, reason } = choice
  const resourceLabel = value === NO_RESOURCE ? 'Leave it out' : 'Use this resource'
  const label = setting === 'issuer' ? 'Accept this issuer' : resourceLabel
  const choose = async (): Promise<void> => {
    await call('connections.close', server.id)
    await updateServer({ ...server, oauth: { ...server.oauth, [setting]: value } })
    beginSignIn(server.id)
  }
  const warning = `${reason} The choice holds for ${server.name} alone, and can be undone in its OAuth settings.`
  return (
    <Notice tone="warn" action={<Button onClick={() => confirm(`${label}?`, warning, label, choose)}>{label}…</Button>}>
      {reason}
    </Notice>
  )
}

function HelperBanner({ server, command }: { server: Remote; command: string }): ReactNode {
  const allow = (): Promise<void> => saveAndConnect(withHelperAllowed(server))
  const ask = (): void =>
    showDialog(
      <Dialog title="Run this command?" submit={{ label: 'Allow it', run: allow, isDangerous: true }}>
        <p>It will run in a shell, with your rights, each time {server.name} is connected.</p>
        <pre className="quoted">{printable(command)}</pre>
      </Dialog>,
    )
  return (
    <Notice tone="warn" action={<Button onClick={ask}>Review the command…</Button>}>
      This server’s config gets its headers from a command. It runs only once you allow it.
    </Notice>
  )
}

export function SignInBanner({ state }: { state: ConnectionState | undefined }): ReactNode {
  const { waitingAt, need, choice } = state?.auth ?? {}
  const server = useServers(({ saved }) => saved?.find(({ id }) => id === state?.serverId))
  if (!state || state.phase === 'closed' || !server || server.transport === 'stdio') return null
  if (server.headersHelper && !server.headersHelper.isAllowed)
    return <HelperBanner server={server} command={server.headersHelper.command} />
  if (choice) return <ChoiceBanner server={server} choice={choice} />
  if (waitingAt) {
    const actions = (
      <>
        <Button onClick={() => copy(waitingAt)}>Copy the address</Button>
        <Button onClick={() => call('connections.cancelSignIn', state.serverId)}>Cancel</Button>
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
    <Button look="primary" onClick={() => signIn(state.serverId)}>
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
  const trust = (): Promise<void> => saveAndConnect({ ...server, tls: { ...server.tls, fingerprint } })
  const warning = `Nothing vouches for it, so check with the server's owner that its SHA-256 fingerprint is ${fingerprint}. The exception holds for ${server.name} and this certificate alone.`
  return (
    <Button onClick={() => confirm('Trust this certificate?', warning, 'Trust it', trust)}>Make an exception…</Button>
  )
}
