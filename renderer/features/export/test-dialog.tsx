import { type ReactNode, useState } from 'react'
import type { Exported, SavedTest } from '@shared/sessions'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { Dialog, showDialog } from '../../ui/dialog'
import { Facts } from '../../ui/facts'
import { TextInput } from '../../ui/inputs'
import { JobProgress } from '../../ui/job-progress'
import { Notice, Notices } from '../../ui/notice'
import { copy } from '../../ui/toast'
import { useReplay } from '../replay/store'
import { sessionName } from '../session/store'
import { useRedaction } from './redaction'

export const saveAsTest = (path: string, redactPaths: string[] = []): void =>
  showDialog(<TestDialog path={path} redactPaths={redactPaths} />)

const fileNameOf = (name: string): string =>
  name
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, '-')
    .replace(/^-|-$/g, '') || 'test'

function TestDialog({ path, redactPaths }: { path: string; redactPaths: string[] }): ReactNode {
  const [name, setName] = useState(() => sessionName(path))
  const { request, isReady, fields } = useRedaction({ path, format: 'session' }, redactPaths)
  const hasFailed = useReplay(({ runs }) => runs[path]?.report?.passed === false)
  const run = async (): Promise<void> => {
    const saved = await call('sessions.export', { ...request, testName: name.trim() }, fileNameOf(name))
    if (saved?.test) showDialog(<SavedDialog {...saved} test={saved.test} />)
  }
  return (
    <Dialog
      title="Save as a test"
      width={620}
      footer={<JobProgress name={`export ${path}`} />}
      submit={{ label: 'Save…', run, isDisabled: !isReady || name.trim() === '' }}
    >
      <p className="muted">The session and its rules are written into your project, to be replayed in CI.</p>
      {hasFailed && <Notice tone="warn">Its last replay did not pass. Add rules, or accept that run, first.</Notice>}
      <TextInput label="Name" value={name} onChange={setName} />
      {fields}
    </Dialog>
  )
}

function SavedDialog({ target, rulesFile, remarks, test }: Exported & { target: string; test: SavedTest }): ReactNode {
  const { folder, command, variables } = test
  const short = (file: string): string => (file.startsWith(folder) ? file.slice(folder.length + 1) : file)
  const files = rulesFile ? [target, rulesFile].map(short) : [short(target)]
  return (
    <Dialog
      title="Saved as a test"
      width={620}
      footer={<Button onClick={() => call('files.reveal', target)}>Show in its folder</Button>}
    >
      <p>
        Commit {files.join(' and ')}. To run the test, in <code>{folder}</code>:
      </p>
      <div className="quoted row">
        <pre className="spacer">{command}</pre>
        <Button onClick={() => copy(command)}>Copy</Button>
      </div>
      {variables.length > 0 && <p>Set these variables where it runs:</p>}
      {variables.length > 0 && <Facts rows={variables.map(({ name, meaning }) => [name, meaning])} />}
      <Notices tone="warn" texts={remarks.slice(0, 5)} />
    </Dialog>
  )
}
