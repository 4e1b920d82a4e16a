/** The editor's fields for a server with a URL. */
import type { ReactNode } from 'react'
import { NO_RESOURCE, redirectUriOf } from '@shared/oauth'
import { DEFAULT_CALLBACK_PORT } from '@shared/server'
import { Checkbox, Labelled, Select, TextInput } from '../../ui/inputs'
import { SecretInput } from '../secrets/secret-input'
import type { Fields, PartProps } from './fields'
import { PairRows } from './rows-editor'
import { Padlock } from './secrecy'

const GRANTS = {
  '': 'A user, in the browser',
  client_credentials: 'The client itself (client credentials)',
  jwt_bearer: 'A workload (its platform’s token)',
  enterprise: 'A user, through the company’s identity provider',
}

export function Remote({ fields, bind }: PartProps): ReactNode {
  const bindGroup =
    <Group extends 'tls' | 'oauth'>(group: Group) =>
    (key: keyof Fields[Group]): { value: string; onChange: (text: string) => void } => ({
      value: String(fields[group][key] ?? ''),
      onChange: (text) => bind(group).onChange({ ...fields[group], [key]: text }),
    })
  const tls = bindGroup('tls')
  const oauth = bindGroup('oauth')
  const text = (label: string, bound: ReturnType<typeof tls>, placeholder?: string, hint?: string): ReactNode => (
    <TextInput label={label} hint={hint} className="mono" placeholder={placeholder} {...bound} />
  )
  const secret = (label: string, bound: ReturnType<typeof tls>, hint?: string): ReactNode => (
    <Labelled label={label} hint={hint}>
      <SecretInput label={label} isSecret {...bound} />
    </Labelled>
  )
  return (
    <>
      <div className="row with-padlock">
        {text('URL', bind('url'), 'http://localhost:3000/mcp')}
        <Padlock place="url" label="the address" {...bind('url')} />
      </div>
      {secret('Bearer token', bind('token'), 'Leave it empty to sign in with OAuth.')}
      <PairRows title="Headers" noun="header" {...bind('headers')} />
      <details>
        <summary>Headers from a command</summary>
        <div className="stack">
          {text('Shell command', bind('helper'), './get-headers.sh', 'It prints a JSON object of names and values.')}
          <Checkbox checked={fields.isHelperAllowed} onChange={bind('isHelperAllowed').onChange}>
            Allow it to run on each connection
          </Checkbox>
        </div>
      </details>
      <details>
        <summary>OAuth client</summary>
        <div className="stack">
          <div className="columns">
            <Select<string> label="Who signs in" options={GRANTS} {...oauth('grant')} />
            {text('Scope', oauth('scope'), 'what the server asks for')}
          </div>
          <div className="columns">
            {text('Client id', oauth('clientId'), 'register by itself')}
            {secret('Client secret', oauth('clientSecret'))}
          </div>
          {fields.oauth.grant === 'jwt_bearer' && (
            <div className="columns">
              {text('Workload token file', oauth('workloadTokenFile'), 'read for each new token')}
              {secret('Or the workload token', oauth('workloadToken'))}
            </div>
          )}
          {fields.oauth.grant === 'enterprise' && (
            <>
              <div className="columns">
                {text('Identity provider', oauth('idpIssuer'), 'https://…')}
                {secret('ID token', oauth('idToken'), 'Leave it empty to sign in there.')}
              </div>
              <div className="columns">
                {text('Client id there', oauth('idpClientId'))}
                {secret('Client secret there', oauth('idpClientSecret'))}
              </div>
            </>
          )}
          {text('Private key', oauth('privateKeyFile'), 'a PEM file, in place of a secret')}
          <div className="columns">
            {text('Key id', oauth('keyId'), 'if the provider wants it named')}
            {text('Signing algorithm', oauth('signingAlgorithm'), 'the usual one for the key')}
          </div>
          <Checkbox checked={Boolean(fields.oauth.dpop)} onChange={(isOn) => oauth('dpop').onChange(isOn ? 'on' : '')}>
            Ask for tokens that are bound to a key (DPoP)
          </Checkbox>
          <div className="columns">
            {text('Client metadata document', oauth('metadataUrl'), 'https://…')}
            {text('Callback port', oauth('callbackPort'), String(DEFAULT_CALLBACK_PORT))}
          </div>
          {text(
            'Redirect URI',
            oauth('redirectUri'),
            'as the client is registered',
            `The browser comes back to ${redirectUriOf({ redirectUri: fields.oauth.redirectUri, callbackPort: Number(fields.oauth.callbackPort) || undefined })}`,
          )}
          <div className="columns">
            {text('Resource', oauth('resource'), 'what the server names', `“${NO_RESOURCE}” leaves the parameter out.`)}
            {text('Exception for one issuer', oauth('issuer'), 'https://…', 'For metadata that names another issuer.')}
          </div>
        </div>
      </details>
      <details>
        <summary>Proxy and TLS</summary>
        <div className="stack">
          <div className="columns">
            {text('Proxy', bind('proxy'), 'http://…, socks5://… or none')}
            {text('CA file', tls('caFile'), 'beside the system’s roots')}
          </div>
          <div className="columns">
            {text('Client certificate', tls('certFile'), '.pem or .p12')}
            {text('Its key', tls('keyFile'))}
            {secret('Passphrase', tls('passphrase'))}
          </div>
          {text('Exception for one certificate', tls('fingerprint'), 'its SHA-256 fingerprint')}
        </div>
      </details>
    </>
  )
}
