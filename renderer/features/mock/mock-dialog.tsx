import { type ReactNode, useState } from 'react'
import { commandLine } from '@shared/command-line'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { Dialog } from '../../ui/dialog'
import { parsePort } from '../../ui/fields'
import { Checkbox, TextInput } from '../../ui/inputs'
import { JobProgress } from '../../ui/job-progress'
import { Notice } from '../../ui/notice'
import { copy } from '../../ui/toast'
import { sessionName } from '../session/store'
import { useMocks } from './store'

export function MockDialog({ path }: { path: string }): ReactNode {
  const [port, setPort] = useState('')
  const [withDelays, setDelays] = useState(false)
  const command = commandLine(['wirescope', 'mock', path, ...(withDelays ? ['--delays'] : [])])
  const run = (): Promise<void> => call('mocks.start', path, parsePort(port, 'The port') ?? 0, withDelays)
  return (
    <Dialog
      title={`Serve ${sessionName(path)} as a mock server`}
      submit={{ label: 'Serve on HTTP', run }}
      footer={<JobProgress name={`mock ${path}`} />}
    >
      <p>It answers each call as the session did, to clients of any revision, on this computer only.</p>
      <TextInput label="Port" placeholder="any free one" value={port} onChange={setPort} />
      <Checkbox checked={withDelays} onChange={setDelays}>
        Take as long as the server did
      </Checkbox>
      <p className="muted">For a host that wants stdio, give it this command:</p>
      <div className="row quoted">
        <pre className="spacer">{command}</pre>
        <Button onClick={() => copy(command)}>Copy</Button>
      </div>
    </Dialog>
  )
}

export function MockBanner({ path }: { path: string }): ReactNode {
  const mock = useMocks((mocks) => mocks.find((served) => served.path === path))
  if (!mock) return null
  const actions = (
    <>
      <Button look="quiet" onClick={() => copy(mock.url)}>
        Copy address
      </Button>
      <Button look="quiet" onClick={() => call('mocks.stop', path)}>
        Stop
      </Button>
    </>
  )
  return (
    <Notice tone="ok" action={actions}>
      Serving as a mock at <code>{mock.url}</code>
      {mock.warning && <p className="warn">{mock.warning}</p>}
      {mock.misses.length > 0 && <p className="warn">Last miss: {mock.misses.at(-1)}</p>}
    </Notice>
  )
}
