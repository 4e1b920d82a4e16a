/** The dialogs that change the gateway's saved settings. */
import { type ReactNode, useState } from 'react'
import { UserError } from '@shared/errors'
import type { GatewayServer, GatewaySettings } from '@shared/settings'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { askForText, Dialog, showDialog } from '../../ui/dialog'
import { useNumberField } from '../../ui/fields'
import { Checkbox, TextArea } from '../../ui/inputs'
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
          <Button onClick={() => copy(config)}>Copy the config</Button>
          <Button onClick={() => copy(token)}>Copy the token</Button>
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
  const timeout = useNumberField('Idle timeout, seconds', policy.timeoutSeconds, { placeholder: 'the server’s own' })
  const [trustAnnotations, setTrust] = useState(policy.trustAnnotations ?? false)
  const [keepNames, setKeepNames] = useState(policy.keepNames ?? false)
  const run = (): Promise<void> => {
    const allowed = tools.split(/[\s,]+/).filter(Boolean)
    const changed = {
      tools: allowed.length > 0 ? allowed : undefined,
      timeoutSeconds: timeout.read(),
      trustAnnotations,
      keepNames: keepNames || undefined,
    }
    return changeGateway({ servers: { ...servers, [name]: changed } })
  }
  return (
    <Dialog title={`${name} in the gateway`} width={480} submit={{ label: 'Save', run }}>
      <TextArea
        label="Allowed tools"
        hint="One on each line. * stands for any run of characters."
        placeholder="all"
        style={{ minHeight: 64 }}
        value={tools}
        onChange={setTools}
      />
      {timeout.input}
      <Checkbox checked={trustAnnotations} onChange={setTrust}>
        Trust its annotations: retry a read-only or idempotent call that got no answer
      </Checkbox>
      <Checkbox checked={keepNames} onChange={setKeepNames}>
        Keep its names: give its tools and prompts no prefix
      </Checkbox>
    </Dialog>
  )
}

export function Limits({ settings }: { settings: GatewaySettings }): ReactNode {
  const { breaker } = settings
  const port = useNumberField('Port', settings.port || undefined, {
    placeholder: 'a free one, which is then kept',
    isWhole: true,
  })
  const rate = useNumberField('Calls a minute, for each client and tool', settings.callsPerMinute, {
    placeholder: 'no limit',
    isWhole: true,
  })
  const failures = useNumberField('Failures in a row that open a breaker', breaker.failures, { isWhole: true })
  const pause = useNumberField('Seconds until it tries again', breaker.pauseSeconds)
  const run = (): Promise<void> =>
    changeGateway({
      port: port.read() ?? 0,
      callsPerMinute: rate.read(),
      breaker: { failures: failures.read() ?? breaker.failures, pauseSeconds: pause.read() ?? breaker.pauseSeconds },
    })
  return (
    <Dialog title="The gateway’s port and limits" width={600} submit={{ label: 'Save', run }}>
      <div className="columns">
        {port.input}
        {rate.input}
      </div>
      <div className="columns">
        {failures.input}
        {pause.input}
      </div>
    </Dialog>
  )
}
