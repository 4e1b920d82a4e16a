/** Has an official client sign in at a scripted authorization server, through a `fetch` that opens no socket. */
import { auth } from '@modelcontextprotocol/client'
import { auth as sdkAuth } from '@modelcontextprotocol/sdk/client/auth.js'
import type { ClientName, Run } from './clients'
import type { Message } from './conversations'

export const SERVER_URL = 'http://localhost/mcp'
const ISSUER = 'https://id.example.com'
const CALLBACK = 'http://localhost/callback'

const metadata = {
  issuer: ISSUER,
  authorization_endpoint: `${ISSUER}/authorize`,
  token_endpoint: `${ISSUER}/token`,
  registration_endpoint: `${ISSUER}/register`,
  revocation_endpoint: `${ISSUER}/revoke`,
  service_documentation: `${ISSUER}/docs`,
  scopes_supported: ['read'],
  response_types_supported: ['code'],
  grant_types_supported: ['authorization_code'],
  token_endpoint_auth_methods_supported: ['none'],
  dpop_signing_alg_values_supported: ['ES256'],
  code_challenge_methods_supported: ['S256'],
  client_id_metadata_document_supported: false,
}

/** The answers of a sign-in, each by the name of its endpoint. */
export const SIGN_IN_ANSWERS: Record<string, Message> = {
  'oauth-protected-resource': {
    resource: SERVER_URL,
    authorization_servers: [ISSUER],
    scopes_supported: ['read'],
    bearer_methods_supported: ['header'],
    resource_name: 'Tides',
    resource_tos_uri: `${ISSUER}/terms`,
    dpop_bound_access_tokens_required: false,
  },
  'oauth-authorization-server': metadata,
  'openid-configuration': {
    ...metadata,
    jwks_uri: `${ISSUER}/keys`,
    subject_types_supported: ['public'],
    id_token_signing_alg_values_supported: ['RS256'],
    claims_parameter_supported: false,
  },
  register: {
    client_id: 'c',
    client_id_issued_at: 1,
    client_secret_expires_at: 0,
    redirect_uris: [CALLBACK],
    grant_types: ['authorization_code'],
    application_type: 'native',
    client_uri: `${ISSUER}/c`,
    logo_uri: `${ISSUER}/c.png`,
    scope: 'read',
  },
  token: { access_token: 'a', token_type: 'Bearer', expires_in: 60, scope: 'read', refresh_token: 'r' },
}

export async function signIn(client: ClientName, studied: string, answer: Message): Promise<Run> {
  const answers = { ...SIGN_IN_ANSWERS, [studied]: answer }
  if (studied === 'openid-configuration') delete answers['oauth-authorization-server']
  const lines: Message[] = []
  async function fetchFn(address: string | URL, { method = 'GET', body }: RequestInit = {}): Promise<Response> {
    const url = String(address)
    // A changed endpoint still leads to the server, since a wrong address is no fault in the form of an answer.
    const posted = typeof body === 'string' ? 'register' : 'token'
    const found = answers[method === 'GET' ? (/well-known\/([\w-]+)/.exec(url)?.[1] ?? '') : posted]
    const status = found ? 200 : 404
    const response = JSON.stringify(found ?? { error: 'not_found' })
    lines.push({ event: 'oauth', step: 'Ask', request: `${method} ${url}\n${body ?? ''}`.trim(), status, response })
    return new Response(response, { status })
  }
  let registered: unknown
  const provider = {
    sdkLogger: { warn: () => {} },
    redirectUrl: CALLBACK,
    clientMetadata: { redirect_uris: [CALLBACK] },
    clientInformation: () => registered,
    saveClientInformation: (given: unknown) => (registered = given),
    tokens: () => undefined,
    saveTokens: () => {},
    redirectToAuthorization: () => {},
    saveCodeVerifier: () => {},
    codeVerifier: () => 'v',
  }
  const authorize = client === 'sdk' ? sdkAuth : auth
  try {
    await authorize(provider, { serverUrl: SERVER_URL, fetchFn })
    await authorize(provider, { serverUrl: SERVER_URL, fetchFn, authorizationCode: 'code' })
    return { client, refusal: undefined, lines }
  } catch (error) {
    return { client, refusal: (error as Error).message, lines }
  }
}
