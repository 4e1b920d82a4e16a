/** The groups of fields that the server editor is made of. */
import type { ReactNode } from 'react'
import { NO_RESOURCE, redirectUriOf } from '@shared/oauth'
import { REVISIONS } from '@shared/revisions'
import { DEFAULT_CALLBACK_PORT } from '@shared/server'
import type { Bound } from '../../ui/fields'
import { Checkbox, Labelled, Select, TextArea, TextInput } from '../../ui/inputs'
import { Section } from '../../ui/layout'
import { SecretInput } from '../secrets/secret-input'
import { useUsualTimeout } from '../settings/store'
import { bindGroup, type PartProps } from './fields'
import { PairRows, TextRows } from './rows-editor'
import { Padlock, withoutArgument } from './secrecy'

const DEBUGGERS = { '': 'Tell from the command', node: 'Node', debugpy: 'Python (debugpy)' }
const GRANTS = {
  '': 'A user, in the browser',
  client_credentials: 'The client itself (client credentials)',
  jwt_bearer: 'A workload (its platform’s token)',
  enterprise: 'A user, through the company’s identity provider',
}

const text = (label: string, bound: Bound<string>, placeholder?: string, hint?: string): ReactNode => (
  <TextInput label={label} hint={hint} className="mono" placeholder={placeholder} {...bound} />
)

const secret = (label: string, bound: Bound<string>, hint?: string): ReactNode => (
  <Labelled label={label} hint={hint}>
    <SecretInput label={label} isSecret {...bound} />
  </Labelled>
)

export function Process({ fields, bind }: PartProps): ReactNode {
  const moveMarks = (removed: number): void => bind('secrecy').onChange(withoutArgument(fields.secrecy, removed + 1))
  const imageHint = 'For Docker or Podman. With none, bubblewrap is used, on Linux.'
  return (
    <>
      {text(
        'Command',
        bind('command'),
        'node',
        'No shell runs it. Any text here may hold ${env:NAME} or ${input:name}.',
      )}
      <TextRows title="Arguments" noun="argument" {...bind('args')} hasPadlocks onRemove={moveMarks} />
      <PairRows title="Environment" noun="variable" {...bind('env')} />
      <div className="columns">
        {text('Working folder', bind('cwd'))}
        {text('Env file', bind('envFile'), '.env')}
      </div>
      <TextRows title="Restart when these change" noun="file, folder or glob" {...bind('watch')} />
      <Checkbox checked={fields.isSandboxed} onChange={bind('isSandboxed').onChange}>
        Run it in a sandbox, with read-only files and no network
      </Checkbox>
      {fields.isSandboxed && text('Container image', bind('image'), 'node:22-slim', imageHint)}
    </>
  )
}

export function Remote({ fields, bind }: PartProps): ReactNode {
  const tls = bindGroup(bind, 'tls')
  const oauth = bindGroup(bind, 'oauth')
  const { redirectUri, callbackPort } = fields.oauth
  const redirect = redirectUriOf({ redirectUri, callbackPort: Number(callbackPort) || undefined })
  return (
    <>
      <div className="row with-padlock">
        {text('URL', bind('url'), 'http://localhost:3000/mcp')}
        <Padlock place="url" label="the address" {...bind('url')} />
      </div>
      {secret('Bearer token', bind('token'), 'Leave it empty to sign in with OAuth.')}
      <PairRows title="Headers" noun="header" {...bind('headers')} />
      <Section title="Headers from a command">
        {text('Shell command', bind('helper'), './get-headers.sh', 'It prints a JSON object of names and values.')}
        <Checkbox checked={fields.isHelperAllowed} onChange={bind('isHelperAllowed').onChange}>
          Allow it to run on each connection
        </Checkbox>
      </Section>
      <Section title="OAuth client">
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
          `The browser comes back to ${redirect}`,
        )}
        <div className="columns">
          {text('Resource', oauth('resource'), 'what the server names', `“${NO_RESOURCE}” leaves the parameter out.`)}
          {text('Exception for one issuer', oauth('issuer'), 'https://…', 'For metadata that names another issuer.')}
        </div>
      </Section>
      <Section title="Proxy and TLS">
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
      </Section>
    </>
  )
}

export function Debugger({ bind }: PartProps): ReactNode {
  const debug = bindGroup(bind, 'debug')
  return (
    <Section title="Debugger">
      <div className="columns">
        <Select<string> label="Kind" options={DEBUGGERS} {...debug('type')} />
        <TextInput label="Port" placeholder="9229 or 5678" {...debug('port')} />
        {text('debugpy program', debug('debugpyPath'), 'python -m debugpy')}
      </div>
    </Section>
  )
}

export function ToolFilter({ fields: { includeTools }, bind }: PartProps): ReactNode {
  const setIncluded = bind('includeTools').onChange
  return (
    <Section title="Tools in the gateway">
      <small className="muted">In a name, * stands for any text. You can still call every tool by hand.</small>
      <TextRows title="Never offered" noun="withheld tool" {...bind('excludeTools')} />
      <Checkbox checked={includeTools !== undefined} onChange={(isOn) => setIncluded(isOn ? [''] : undefined)}>
        Offer only the tools that I name
      </Checkbox>
      {includeTools && <TextRows title="Offered" noun="offered tool" value={includeTools} onChange={setIncluded} />}
    </Section>
  )
}

export function Protocol({ fields, bind }: PartProps): ReactNode {
  const client = bindGroup(bind, 'client')
  const usual = String(useUsualTimeout())
  return (
    <Section title="Protocol, timeouts and client identity">
      <div className="columns">
        <Select<string> label="Revision" options={[['', 'Detect'], ...REVISIONS]} {...bind('protocol')} />
        <TextInput label="Handshake limit, seconds" placeholder="the idle timeout" {...bind('startupSeconds')} />
      </div>
      <div className="columns">
        <TextInput
          label="Idle timeout, seconds"
          hint="Progress restarts it."
          placeholder={usual}
          {...bind('timeoutSeconds')}
        />
        <TextInput label="Overall limit, seconds" placeholder="none" {...bind('maxSeconds')} />
      </div>
      <Checkbox checked={fields.skipHandshake} onChange={bind('skipHandshake').onChange}>
        Skip the handshake, so that I can type it in the raw console
      </Checkbox>
      <TextArea
        label="Client capabilities"
        placeholder="roots, sampling, elicitation and tasks"
        {...client('capabilities')}
      />
      <TextArea label="Client info" placeholder='{"name":"wirescope","version":"…"}' {...client('info')} />
      <TextArea label="_meta for every request" placeholder="{}" {...client('meta')} />
    </Section>
  )
}
