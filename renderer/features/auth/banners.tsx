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

function ChoiceButton({ server, choice }: { server: Remote; choice: AuthChoice }): ReactNode {
  const { setting, value, reason } = choice
  const resourceLabel = value === NO_RESOURCE ? 'Leave it out' : 'Use this resource'
  const label = setting === 'issuer' ? 'Accept this issuer' : resourceLabel
  const choose = async (): Promise<void> => {
    await call('connections.close', server.id)
    await updateServer({ ...server, oauth: { ...server.oauth, [setting]: value } })
    beginSignIn(server.id)
  }
  const warning = `${reason} The choice holds for ${server.name} alone, and can be undone in its OAuth settings.`
  return <Button onClick={() => confirm(`${label}?`, warning, label, choose)}>{label}…</Button>
}

function HelperButton({ server, command }: { server: Remote; command: string }): ReactNode {
  const allow = (): Promise<void> => saveAndConnect(withHelperAllowed(server))
  const ask = (): void =>
    showDialog(
      <Dialog title="Run this command?" submit={{ label: 'Allow it', run: allow, isDangerous: true }}>
        <p>It will run in a shell, with your rights, each time {server.name} is connected.</p>
        <pre className="quoted">{printable(command)}</pre>
      </Dialog>,
    )
  return <Button onClick={ask}>Review the command…</Button>
}

function TrustButton({ server, fingerprint }: { server: Remote; fingerprint: string }): ReactNode {
  const trust = (): Promise<void> => saveAndConnect({ ...server, tls: { ...server.tls, fingerprint } })
  const warning = `Nothing vouches for it, so check with the server's owner that its SHA-256 fingerprint is ${fingerprint}. The exception holds for ${server.name} and this certificate alone.`
  return (
    <Button onClick={() => confirm('Trust this certificate?', warning, 'Trust it', trust)}>Make an exception…</Button>
  )
}

/** The button that gets a server past what has stopped it, if there is one. */
export function wayPast(server: SavedServer, { auth, loss }: ConnectionState): ReactNode {
  if (server.transport === 'stdio') return undefined
  const { headersHelper } = server
  if (headersHelper && !headersHelper.isAllowed) return <HelperButton server={server} command={headersHelper.command} />
  if (loss?.fingerprint) return <TrustButton server={server} fingerprint={loss.fingerprint} />
  if (auth?.choice) return <ChoiceButton server={server} choice={auth.choice} />
  if (!auth?.need) return undefined
  return (
    <Button look="primary" onClick={() => signIn(server.id)}>
      {auth.need.scope ? 'Ask for the scope' : 'Sign in'}
    </Button>
  )
}

/** A connection that has failed has the banner of its failure, which holds the same button. */
export function SignInBanner({ state }: { state: ConnectionState | undefined }): ReactNode {
  const { waitingAt, need, choice } = state?.auth ?? {}
  const server = useServers(({ saved }) => saved?.find(({ id }) => id === state?.serverId))
  if (!state || !server || state.phase === 'closed' || state.phase === 'failed') return null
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
  if (!(choice ?? need) || state.phase === 'connecting') return null
  const wanted = need?.scope
    ? `The token lacks the scope ${need.scope}.`
    : 'This server wants you to sign in. That opens your browser.'
  return (
    <Notice tone="warn" action={wayPast(server, state)}>
      {choice?.reason ?? wanted}
    </Notice>
  )
}
