/** Starts runs, once the user has agreed to any server that a file brings with it. */
import { countOf } from '@shared/format'
import { call } from '../../bridge'
import { Dialog, showDialog } from '../../ui/dialog'
import { toast } from '../../ui/toast'
import { runScenario, useProject, useScenarios } from './store'

async function withAgreement(paths: string[], run: (agreed: Map<string, string[]>) => Promise<void>): Promise<void> {
  const asked = new Map<string, string[]>()
  for (const path of paths.filter((one) => !useScenarios.getState().targets[one])) {
    const asks = (await call('scenarios.outline', path)).server?.asks
    if (asks) asked.set(path, asks)
  }
  if (asked.size === 0) return run(asked)
  const distinct = [...new Set(Array.from(asked.values(), (lines) => lines.join('\n')))]
  // The dialog closes at once, and does not wait for the run to end.
  const start = (): void => {
    void run(asked)
  }
  showDialog(
    <Dialog
      title={distinct.length > 1 ? 'Start these servers?' : 'Start this server?'}
      submit={{ label: 'Agree and run', run: start }}
    >
      <p>
        A scenario brings this with it, and it runs as you. Agree only if you trust the project. You are asked again if
        it changes.
      </p>
      {distinct.map((text) => (
        <pre key={text}>{text}</pre>
      ))}
    </Dialog>,
  )
}

export const startScenario = (path: string, only?: number[]): Promise<void> =>
  withAgreement([path], (agreed) => runScenario(path, { only, agreed: agreed.get(path) }))

export function startAll(): Promise<void> {
  const paths = useProject.getState().files.map(({ path }) => path)
  return withAgreement(paths, async (agreed) => {
    for (const path of paths) await runScenario(path, { agreed: agreed.get(path) })
    const passed = paths.filter((path) => useScenarios.getState().runs[path]?.report?.passed).length
    toast(passed === paths.length ? 'ok' : 'warn', `${passed} of ${countOf(paths.length, 'scenario')} passed.`)
  })
}
