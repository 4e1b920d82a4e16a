import { type ReactNode, useRef, useState } from 'react'
import { parseTarget } from '@shared/command-line'
import type { SecretChanges } from '@shared/ipc/servers'
import { REVISIONS } from '@shared/revisions'
import { mapTexts, type SavedServer, type Server } from '@shared/server'
import { call } from '../../bridge'
import { Dialog, showDialog } from '../../ui/dialog'
import { Checkbox, Select, TextArea, TextInput } from '../../ui/inputs'
import { goTo } from '../../ui/place'
import { toast } from '../../ui/toast'
import { useLoaded } from '../../ui/use-loaded'
import { loadServers, useServers } from '../client/store'
import { UNTIL_QUIT, useSecretStorage } from '../secrets/storage'
import { useUsualTimeout } from '../settings/store'
import { DebugFields } from './debug-fields'
import { EnvironmentRows } from './environments'
import { fieldsOf, type PartProps, serverOf, withPasted } from './fields'
import { Remote } from './remote-fields'
import { PairRows, TextRows } from './rows-editor'
import { holdsSecret, type Secrecy, SecrecyContext, withoutArgument } from './secrecy'
import { SecretList } from './secret-list'
import { ToolFilterFields } from './tool-filter-fields'

const TRANSPORTS = {
  stdio: 'stdio: a command',
  auto: 'HTTP: detect the kind',
  http: 'Streamable HTTP',
  sse: 'HTTP+SSE (older)',
}

export const editServer = (server?: SavedServer): void => showDialog(<ServerEditor original={server} />)

function ServerEditor({ original }: { original?: SavedServer }): ReactNode {
  const [fields, setFields] = useState(() => fieldsOf(original))
  const [pasted, setPasted] = useState('')
  const lastPasted = useRef(fields)
  const bind: PartProps['bind'] = (key) => ({
    value: fields[key],
    onChange: (value) => setFields((now) => ({ ...now, [key]: value })),
  })
  const current = (): Server => serverOf(fields, original)
  const { value: previews } = useLoaded(JSON.stringify(fields), async () =>
    call('servers.preview', [{ server: current() }]),
  )
  const [staged, setStaged] = useState<SecretChanges>({})
  // A secret whose new value was left blank stays as it is.
  const changes = Object.fromEntries(Object.entries(staged).filter(([, value]) => value !== ''))
  const storage = useSecretStorage(
    previews?.[0]?.hasSecrets === true || Object.values(changes).some(Boolean),
    UNTIL_QUIT,
  )
  const secrecy: Secrecy = {
    serverId: original?.id,
    marks: fields.secrecy,
    found: previews?.[0] && placesOfSecrets(previews[0].server),
    mark: (place, isSecret) => setFields((now) => ({ ...now, secrecy: { ...now.secrecy, [place]: isSecret } })),
  }

  const fill = async (text: string): Promise<void> => {
    setPasted(text)
    const [source] = /^\s*[{"]|\bmcp add\b|install\?/.test(text) ? await call('import.text', text) : []
    const found =
      (source && 'servers' in source.result ? source.result.servers[0]?.readings[0].server : undefined) ??
      parseTarget(text)
    if (!found) return
    const last = lastPasted.current
    const next = fieldsOf(found)
    lastPasted.current = next
    setFields((now) => withPasted(now, last, next))
  }
  const save = async (): Promise<void> => {
    const server = current()
    await storage.commit()
    const { id } = await call('servers.save', server, original?.id)
    await call('secrets.change', id, changes)
    await loadServers()
    goTo({ kind: 'server', id })
    if (useServers.getState().states[id]?.phase === 'connected')
      toast('info', 'Saved. Restart the connection for it to take effect.')
  }
  return (
    <Dialog
      title={original ? `Edit ${original.name}` : 'Add a server'}
      width={640}
      submit={{ label: original ? 'Save' : 'Add', run: save }}
    >
      {!original && (
        <TextArea
          label="Paste a command line or a URL"
          hint="It fills the fields below."
          placeholder="npx -y @modelcontextprotocol/server-everything"
          value={pasted}
          onChange={(text) => fill(text)}
        />
      )}
      <div className="columns">
        <TextInput label="Name" {...bind('name')} />
        <Select label="Transport" options={TRANSPORTS} {...bind('transport')} />
      </div>
      <SecrecyContext value={secrecy}>
        {fields.transport === 'stdio' ? (
          <Process fields={fields} bind={bind} />
        ) : (
          <Remote fields={fields} bind={bind} />
        )}
        <EnvironmentRows {...bind('environments')} />
      </SecrecyContext>
      {original && <SecretList server={original} changes={staged} onChange={setStaged} />}
      {fields.transport === 'stdio' && <DebugFields {...bind('debug')} />}
      <ToolFilterFields fields={fields} bind={bind} />
      <Protocol fields={fields} bind={bind} />
      {storage.notice}
    </Dialog>
  )
}

function placesOfSecrets(sealed: Server): Set<string> {
  const places = new Set<string>()
  mapTexts(sealed, (text, place) => {
    if (holdsSecret(text)) places.add(place)
    return text
  })
  return places
}

function Process({ fields, bind }: PartProps): ReactNode {
  return (
    <>
      <TextInput
        label="Command"
        hint="No shell runs it. Any text here may hold ${env:NAME} or ${input:name}."
        className="mono"
        placeholder="node"
        {...bind('command')}
      />
      <TextRows
        title="Arguments"
        noun="argument"
        {...bind('args')}
        hasPadlocks
        onRemove={(at) => bind('secrecy').onChange(withoutArgument(fields.secrecy, at + 1))}
      />
      <PairRows title="Environment" noun="variable" {...bind('env')} />
      <div className="columns">
        <TextInput label="Working folder" className="mono" {...bind('cwd')} />
        <TextInput label="Env file" className="mono" placeholder=".env" {...bind('envFile')} />
      </div>
      <TextRows title="Restart when these change" noun="file, folder or glob" {...bind('watch')} />
      <Checkbox checked={fields.isSandboxed} onChange={bind('isSandboxed').onChange}>
        Run it in a sandbox, with read-only files and no network
      </Checkbox>
      {fields.isSandboxed && (
        <TextInput
          label="Container image"
          hint="For Docker or Podman. With none, bubblewrap is used, on Linux."
          className="mono"
          placeholder="node:22-slim"
          {...bind('image')}
        />
      )}
    </>
  )
}

function Protocol({ fields, bind }: PartProps): ReactNode {
  return (
    <details>
      <summary>Protocol, timeouts and client identity</summary>
      <div className="stack">
        <div className="columns">
          <Select<string> label="Revision" options={[['', 'Detect'], ...REVISIONS]} {...bind('protocol')} />
          <TextInput label="Handshake limit, seconds" placeholder="the idle timeout" {...bind('startup')} />
        </div>
        <div className="columns">
          <TextInput
            label="Idle timeout, seconds"
            hint="Progress restarts it."
            placeholder={String(useUsualTimeout())}
            {...bind('timeout')}
          />
          <TextInput label="Overall limit, seconds" placeholder="none" {...bind('maxTime')} />
        </div>
        <Checkbox checked={fields.skipHandshake} onChange={bind('skipHandshake').onChange}>
          Skip the handshake, so that I can type it in the raw console
        </Checkbox>
        <TextArea
          label="Client capabilities"
          placeholder="roots, sampling, elicitation and tasks"
          {...bind('capabilities')}
        />
        <TextArea label="Client info" placeholder='{"name":"wirescope","version":"…"}' {...bind('info')} />
        <TextArea label="_meta for every request" placeholder="{}" {...bind('meta')} />
      </div>
    </details>
  )
}
