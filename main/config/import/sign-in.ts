/** How an entry says to sign in: most hosts' `oauth`, Cursor's `auth`, and the flat keys of Codex and Devin. */
import type { JsonObject } from '@shared/json/value'
import { isLoopbackRedirect } from '@shared/oauth'
import type { OAuthSettings } from '@shared/server'
import { field, objectField, scalar, textField, type Warn } from './fields'
import type { Host } from './host'

export function oauthOf(entry: JsonObject, host: Host, warn: Warn): OAuthSettings {
  const block = objectField(entry, 'oauth') ?? objectField(entry, 'auth')
  const text = (key: string, flatKey: string): string | undefined => textField(block, key) ?? textField(entry, flatKey)
  const scopes = [field(block, 'scopes', 'scope') ?? field(entry, 'scopes') ?? []].flat()
  const port = textField(block, 'callbackPort')
  const isPort = /^[1-9]\d{0,4}$/.test(port ?? '') && Number(port) < 65536
  if (port !== undefined && !isPort) warn(`The callback port "${port}" is not a port, and was passed over.`)

  // Claude Code is given a port alone, and its users register this address.
  let redirectUri = textField(block, 'redirectUri', 'redirectUrl', 'callbackUrl')
  if (isPort && host === 'claude-code') redirectUri ??= `http://localhost:${port}/callback`
  if (redirectUri !== undefined && !redirectUri.includes('${') && !isLoopbackRedirect(redirectUri)) {
    warn(`Wirescope cannot listen at the redirect URI ${redirectUri}, and will use its own. Register that one too.`)
    redirectUri = undefined
  }
  const settings: OAuthSettings = {
    clientId: text('clientId', 'oauthClientId'),
    clientSecret: text('clientSecret', 'oauthClientSecret'),
    scope: scopes.map((scope) => scalar(scope, 'A scope')).join(' ') || undefined,
    resource: text('resource', 'oauthResource'),
    redirectUri,
    callbackPort: isPort && !/:\d+(?:[/?]|$)/.test(redirectUri ?? '') ? Number(port) : undefined,
  }
  return Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined))
}
