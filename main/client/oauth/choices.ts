/** The user's ways past an authorization server that departs from the specification, and when to offer each. */
import {
  checkResourceAllowed,
  IssuerMismatchError,
  type OAuthDiscoveryState,
  OAuthError,
} from '@modelcontextprotocol/client'
import { messageOf, UserError } from '@shared/errors'
import { type AuthChoice, NO_RESOURCE } from '@shared/oauth'
import type { RemoteServer } from '@shared/server'
import type { Choices, Grants } from './grants'

const isOwnResource = ({ url }: RemoteServer, named: string | undefined): boolean =>
  named === undefined || checkResourceAllowed({ requestedResource: url, configuredResource: named })

/** What to send in place of the resource that the server's metadata names. */
export function chosenResource(server: RemoteServer, chosen: string, named: string | undefined): URL | undefined {
  if (chosen.toLowerCase() === NO_RESOURCE) {
    if (isOwnResource(server, named)) return undefined
    throw new UserError(`The server's metadata names the resource ${named}, and its address is ${server.url}.`)
  }
  if (!URL.canParse(chosen)) throw new UserError(`The resource "${chosen}" is neither an address nor "${NO_RESOURCE}".`)
  // The SDK sends `href`, which would add a slash to a bare origin.
  return Object.defineProperty(new URL(chosen), 'href', { value: chosen })
}

/** An exception holds for one issuer at one address, so that no other server gets its tokens by claiming its name. */
export function requireKnownIssuer(state: OAuthDiscoveryState, choices: Choices, grants: Grants): void {
  const address = state.authorizationServerUrl
  const { issuer = address } = state.authorizationServerMetadata ?? {}
  if (issuer === address || `${issuer}/` === address) return
  if (issuer !== choices.issuer) throw new IssuerMismatchError('metadata', address, issuer)
  grants.issuerAddress ??= address
  if (grants.issuerAddress !== address)
    throw new UserError(
      `The issuer ${issuer} was accepted at ${grants.issuerAddress}, and is now claimed by ${address}. Sign out first to accept that.`,
    )
}

/** A setting that would get past this failure. */
export function choiceAfter(error: unknown, server: RemoteServer, { discovery }: Grants): AuthChoice | undefined {
  if (error instanceof IssuerMismatchError && error.kind === 'metadata' && error.received) {
    const reason = `The authorization server at ${error.expected} calls itself ${error.received}. It may be posing as another, so accept this only if you know that the two are one.`
    return { setting: 'issuer', value: error.received, reason }
  }
  const named = discovery?.resourceMetadata?.resource
  if (named === undefined || server.oauth?.resource) return undefined
  if (!isOwnResource(server, named)) {
    const reason = `The server asks for a token that is meant for ${named}, which is not its own address. It could use that token there, so accept this only if you know that the two are one.`
    return { setting: 'resource', value: named, reason }
  }
  if (!(error instanceof OAuthError) || !/invalid_target|resource/i.test(`${error.code} ${messageOf(error)}`))
    return undefined
  const reason =
    'The authorization server refuses the resource parameter, which MCP requires. Without it, the token may be good for other servers too.'
  return { setting: 'resource', value: NO_RESOURCE, reason }
}
