/** What sign-ins have given us for one server, kept in the vault by the authorization server that gave it. */
import { createHash } from 'node:crypto'
import type { OAuthDiscoveryState, StoredOAuthClientInformation, StoredOAuthTokens } from '@modelcontextprotocol/client'
import { isJsonObject, tryParseJson } from '@shared/json/value'
import type { TokenFacts } from '@shared/oauth'
import type { RemoteServer } from '@shared/server'
import type { SecretStore } from '../options'

export interface Grant {
  client?: StoredOAuthClientInformation
  tokens?: StoredOAuthTokens
  expiresAt?: number
  /** What was asked for, since an answer need not repeat it. */
  scope?: string
}

export interface Grants {
  /** The one whose token is in use. */
  issuer?: string
  /** The one that a pre-registered client was first shown to. Its secret goes to no other. */
  clientIssuer?: string
  discovery?: OAuthDiscoveryState
  byIssuer: Record<string, Grant | undefined>
}

export const GRANTS_PREFIX = 'oauth:'

/** By address, so that the window, a saved name and a plain --url share a sign-in. An address may hold a secret. */
const ownerOf = ({ url, oauth }: RemoteServer): string =>
  GRANTS_PREFIX +
  createHash('sha256')
    .update(`${url} ${oauth?.clientId ?? ''} ${oauth?.grant ?? ''}`)
    .digest('hex')
    .slice(0, 32)

export const grantsOf = async (store: SecretStore, owner: string): Promise<Grants> =>
  JSON.parse((await store.read(owner)).grants ?? '{"byIssuer":{}}') as Grants

export const readGrants = (store: SecretStore, server: RemoteServer): Promise<Grants> =>
  grantsOf(store, ownerOf(server))

export const writeGrants = (store: SecretStore, server: RemoteServer, grants: Grants): Promise<void> =>
  store.write(ownerOf(server), { grants: JSON.stringify(grants) })

export const forgetGrants = (store: SecretStore, server: RemoteServer): Promise<void> => store.forget(ownerOf(server))

export const grantInUse = ({ byIssuer, issuer }: Grants): Grant | undefined => byIssuer[issuer ?? '']

export const secretsIn = ({ byIssuer }: Grants): string[] =>
  Object.values(byIssuer)
    .flatMap(({ tokens, client } = {}) => [
      tokens?.access_token,
      tokens?.refresh_token,
      tokens?.id_token,
      client?.client_secret,
    ])
    .filter((secret) => secret !== undefined)

export function factsOf(grants: Grants): TokenFacts | undefined {
  const { tokens, client, expiresAt, scope } = grantInUse(grants) ?? {}
  if (!tokens) return undefined
  const payload = Buffer.from(tokens.access_token.split('.')[1] ?? '', 'base64url').toString()
  return {
    issuer: grants.issuer ?? '',
    clientId: client?.client_id,
    scope: tokens.scope ?? scope,
    expiresAt,
    canRefresh: tokens.refresh_token !== undefined,
    claims: isJsonObject(tryParseJson(payload)) ? payload : undefined,
  }
}
