/** The dialogs that change the gateway's saved settings. */
import { type ReactNode, useState } from 'react'
import { UserError } from '@shared/errors'
import type { GatewayServer, GatewaySettings } from '@shared/settings'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { askForText, Dialog, Labelled, showDialog } from '../../ui/dialog'
import { Check, TextArea, TextInput } from '../../ui/inputs'
import { positiveIn } from '../../ui/number-text'
import { copy } from '../../ui/toast'
import { changeSettings, loadSettings } from '../settings/store'
import { useGateway } from './store'

const markStale = (): void => useGateway.setState(({ gateway }) => ({ isStale: gateway.url !== undefined }))

export async function changeGateway(changes: Partial<GatewaySettings>): Promise<void> {
  await changeSettings({ gateway: { ...(await loadSettings()).gateway, ...changes } })
  markStale()
}

export function addClient({ clients }: GatewaySettings): void {
  const run = async (name: string): Promise<void> => {
    if (Object.hasOwn(clients, name)) throw new UserError(`There is a client named ${name} already.`)
    const token = await call('gateway.addClient', name)
    const { port } = (await loadSettings()).gateway
    markStale()
    const url = `http://127.0.0.1:${port}/mcp`
    const entry = { type: 'http', url, headers: { Authorization: `Bearer ${token}` } }
    const config = JSON.stringify({ mcpServers: { wirescope: entry } }, null, 2)
    showDialog(
      <Dialog title={`The token of ${name}`}>
        <p>It is shown this once: only its digest is kept.</p>
        <pre className="quoted">{config}</pre>
        <div className="row">
          <Button onClick={() => void copy(config)}>Copy the config</Button>
          <Button onClick={() => void copy(token)}>Copy the token</Button>
        </div>
      </Dialog>,
    )
  }
  const hint = 'Its calls are limited and audited under this name.'
  askForText({ title: 'Add a client', label: 'Name', hint, action: 'Make a token', run })
}

export function ServerPolicy({ name, servers }: { name: string; servers: Record<string, GatewayServer> }): ReactNode {
  const policy = servers[name] ?? {}
  const [tools, setTools] = useState(policy.tools?.join('\n') ?? '')
  const [timeout, setTimeoutText] = useState(`${policy.timeoutSeconds ?? ''}`)
  const [trustAnnotations, setTrust] = useState(policy.trustAnnotations ?? false)
  const [keepNames, setKeepNames] = useState(policy.keepNames ?? false)
  const run = (): Promise<void> => {
    const allowed = tools.split(/[\s,]+/).filter(Boolean)
    const timeoutSeconds = positiveIn(timeout, 'The timeout')
    return changeGateway({
      servers: {
        ...servers,
        [name]: {
          tools: allowed.length > 0 ? allowed : undefined,
          timeoutSeconds,
          trustAnnotations,
          keepNames: keepNames || undefined,
        },
      },
    })
  }
  return (
    <Dialog title={`${name} in the gateway`} width={480} submit={{ label: 'Save', run }}>
      <Labelled label="Allowed tools" hint="One on each line. * stands for any run of characters.">
        <TextArea placeholder="all" style={{ minHeight: 64 }} value={tools} onChange={setTools} />
      </Labelled>
      <Labelled label="Idle timeout, seconds">
        <TextInput placeholder="the server’s own" value={timeout} onChange={setTimeoutText} />
      </Labelled>
      <Check checked={trustAnnotations} onChange={setTrust}>
        Trust its annotations: retry a read-only or idempotent call that got no answer
      </Check>
      <Check checked={keepNames} onChange={setKeepNames}>
        Keep its names: give its tools and prompts no prefix
      </Check>
    </Dialog>
  )
}

const LIMITS = {
  port: 'Port',
  rate: 'Calls a minute, for each client and tool',
  failures: 'Failures in a row that open a breaker',
  pause: 'Seconds until it tries again',
}

export function Limits({ settings: { port, callsPerMinute, breaker } }: { settings: GatewaySettings }): ReactNode {
  const [texts, setTexts] = useState({
    port: `${port || ''}`,
    rate: `${callsPerMinute ?? ''}`,
    failures: `${breaker.failures}`,
    pause: `${breaker.pauseSeconds}`,
  })
  const read = (name: keyof typeof LIMITS): number | undefined =>
    positiveIn(texts[name], `“${LIMITS[name]}”`, { isWhole: name !== 'pause' })
  const field = (name: keyof typeof LIMITS, placeholder?: string): ReactNode => (
    <Labelled label={LIMITS[name]}>
      <TextInput
        placeholder={placeholder}
        value={texts[name]}
        onChange={(text) => setTexts({ ...texts, [name]: text })}
      />
    </Labelled>
  )
  const run = (): Promise<void> =>
    changeGateway({
      port: read('port') ?? 0,
      callsPerMinute: read('rate'),
      breaker: { failures: read('failures') ?? breaker.failures, pauseSeconds: read('pause') ?? breaker.pauseSeconds },
    })
  return (
    <Dialog title="The gateway’s port and limits" width={600} submit={{ label: 'Save', run }}>
      <div className="columns">
        {field('port', 'a free one, which is then kept')}
        {field('rate', 'no limit')}
      </div>
      <div className="columns">
        {field('failures')}
        {field('pause')}
      </div>
    </Dialog>
  )
}
