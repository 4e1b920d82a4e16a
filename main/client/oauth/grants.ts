/** What sign-ins have given us for one server, kept in the vault by the authorization server that gave it. */
import { createHash, type JsonWebKey } from 'node:crypto'
import type { OAuthDiscoveryState, StoredOAuthClientInformation, StoredOAuthTokens } from '@modelcontextprotocol/client'
import { isJsonObject, tryParseJson } from '@shared/json/value'
import type { TokenFacts } from '@shared/oauth'
import type { OAuthSettings, RemoteServer } from '@shared/server'
import { claimsOf } from '../../util/jwt'
import type { SecretStore } from '../options'

export interface Grant {
  client?: StoredOAuthClientInformation
  tokens?: StoredOAuthTokens
  expiresAt?: number
  /** What was asked for, since an answer need not repeat it. */
  scope?: string
}

export type Choices = Pick<OAuthSettings, 'resource' | 'issuer'>

export interface Grants {
  /** The issuer whose token is in use. */
  issuer?: string
  /** The issuer that a pre-registered client was first shown to. Its secret goes to no other. */
  clientIssuer?: string
  /** What the user chose when signing in. A refresh needs the same, from whichever program shares the sign-in. */
  choices?: Choices
  /** Where the metadata of an issuer that was accepted by exception was found. */
  issuerAddress?: string
  /** The user's ID token, from the company's identity provider. */
  idToken?: string
  /** The private key that DPoP tokens are bound to. */
  dpopKey?: JsonWebKey
  discovery?: OAuthDiscoveryState
  byIssuer: Record<string, Grant | undefined>
}

export const GRANTS_PREFIX = 'oauth:'

/** Grants are kept by address, so that the window, a saved name and a plain --url share a sign-in. It is hashed, since it may hold a secret. */
const ownerOf = ({ url, oauth }: RemoteServer): string =>
  GRANTS_PREFIX +
  createHash('sha256')
    .update(`${url} ${oauth?.clientId ?? ''} ${oauth?.grant ?? ''}${oauth?.dpop ? ' dpop' : ''}`)
    .digest('hex')
    .slice(0, 32)

export const grantsOf = async (store: SecretStore, owner: string): Promise<Grants> =>
  JSON.parse((await store.read(owner)).grants ?? '{"byIssuer":{}}') as Grants

/** One server's grants, which other connections and processes use and change too. */
export class SharedGrants {
  private readonly owner: string
  private held: { version: string; grants: Promise<Grants> } | undefined

  constructor(
    private readonly store: SecretStore,
    server: RemoteServer,
    private readonly onRead: (grants: Grants) => void,
  ) {
    this.owner = ownerOf(server)
  }

  /** Gives the grants as they are stored now. The caller must not change them. */
  current(): Promise<Grants> {
    const version = this.store.version()
    if (this.held?.version !== version) this.held = { version, grants: this.read() }
    return this.held.grants
  }

  /** Reads, changes and writes under a lock, since a refresh token is often good for one use. */
  change<Result>(work: (grants: Grants) => Result | Promise<Result>): Promise<Result> {
    return this.locked(async (grants) => {
      const before = JSON.stringify(grants)
      try {
        return await work(grants)
      } finally {
        if (JSON.stringify(grants) !== before) await this.store.write(this.owner, { grants: JSON.stringify(grants) })
      }
    })
  }

  forget(beforehand: (grants: Grants) => Promise<void>): Promise<void> {
    return this.locked((grants) => beforehand(grants).then(() => this.store.forget(this.owner)))
  }

  private async read(): Promise<Grants> {
    const grants = await grantsOf(this.store, this.owner)
    this.onRead(grants)
    return grants
  }

  private async locked<Result>(work: (grants: Grants) => Promise<Result>): Promise<Result> {
    try {
      return await this.store.exclusively(this.owner, async () => work(await this.read()))
    } finally {
      this.held = undefined
      await this.current()
    }
  }
}

export const grantInUse = ({ byIssuer, issuer }: Grants): Grant | undefined => byIssuer[issuer ?? '']

export function secretsIn({ byIssuer, idToken, dpopKey }: Grants): string[] {
  const secrets = [idToken, dpopKey?.d]
  for (const { tokens, client } of Object.values(byIssuer).filter((grant) => grant !== undefined))
    secrets.push(tokens?.access_token, tokens?.refresh_token, tokens?.id_token, client?.client_secret)
  return secrets.filter((secret) => secret !== undefined)
}

export const isBound = (grants: Grants): boolean =>
  grants.dpopKey !== undefined && grantInUse(grants)?.tokens?.token_type.toLowerCase() === 'dpop'

export function factsOf(grants: Grants): TokenFacts | undefined {
  const { tokens, client, expiresAt, scope } = grantInUse(grants) ?? {}
  if (!tokens) return undefined
  const payload = claimsOf(tokens.access_token)
  return {
    issuer: grants.issuer ?? '',
    clientId: client?.client_id,
    scope: tokens.scope ?? scope,
    expiresAt,
    isBound: isBound(grants),
    canRefresh: tokens.refresh_token !== undefined,
    resource: grants.choices?.resource,
    issuerAddress: grants.choices?.issuer === grants.issuer ? grants.issuerAddress : undefined,
    claims: isJsonObject(tryParseJson(payload)) ? payload : undefined,
  }
}
