import { type ReactNode, useRef, useState } from 'react'
import { parseTarget } from '@shared/command-line'
import type { Preview, SecretChanges } from '@shared/ipc/servers'
import { placedTextsOf, type SavedServer } from '@shared/server'
import { call } from '../../bridge'
import { Dialog, showDialog } from '../../ui/dialog'
import { Select, TextArea, TextInput } from '../../ui/inputs'
import { goTo } from '../../ui/place'
import { toast } from '../../ui/toast'
import { useLoaded } from '../../ui/use-loaded'
import { loadServers, useServers } from '../client/store'
import { UNTIL_QUIT, useSecretStorage } from '../secrets/storage'
import { EnvironmentRows } from './environments'
import { fieldsOf, type PartProps, serverOf, withPasted } from './fields'
import { Debugger, Process, Protocol, Remote, ToolFilter } from './parts'
import { type Secrecy, SecrecyContext } from './secrecy'
import { SecretList } from './secret-list'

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
  const part = { fields, bind }
  const previewOf = async (): Promise<Preview[]> => call('servers.preview', [{ server: serverOf(fields, original) }])
  const [preview] = useLoaded(JSON.stringify(fields), previewOf).value ?? []
  const [staged, setStaged] = useState<SecretChanges>({})
  // A secret whose new value was left blank stays as it is.
  const changes = Object.fromEntries(Object.entries(staged).filter(([, value]) => value !== ''))
  const storage = useSecretStorage(preview?.hasSecrets === true || Object.values(changes).some(Boolean), UNTIL_QUIT)
  const secrecy: Secrecy = {
    serverId: original?.id,
    marks: fields.secrecy,
    sealed: preview && placedTextsOf(preview.server),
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
    const server = serverOf(fields, original)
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
        {fields.transport === 'stdio' ? <Process {...part} /> : <Remote {...part} />}
        <EnvironmentRows {...bind('environments')} />
      </SecrecyContext>
      {original && <SecretList server={original} value={staged} onChange={setStaged} />}
      {fields.transport === 'stdio' && <Debugger {...part} />}
      <ToolFilter {...part} />
      <Protocol {...part} />
      {storage.notice}
    </Dialog>
  )
}
