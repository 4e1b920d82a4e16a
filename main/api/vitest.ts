/** `wirescope/vitest`. It imports no test runner: each function is given what it needs of one, so Jest does as well. */
import { statSync } from 'node:fs'
import { basename, relative } from 'node:path'
import { SCENARIO_FILE } from '@shared/scenario'
import { UserError } from '@shared/errors'
import { textReport } from '../report/replay-text'
import { onlyReport } from '../run/failure'
import { filesUnder } from '../scenario/find-files'
import { connect } from './connect'
import { framesHeading, framesOf } from './frames'
import { performWith } from './perform'
import type { ConnectedServer, ConnectOptions, Failure, FindingOptions, FolderOptions, Target } from './types'

export { matchers } from './matchers'

/** To add to the runner's own `Matchers` interface. */
export interface WirescopeMatchers<Result = unknown> {
  /** The call's outcome is `ok`. */
  toSucceed(): Result
  /** An outcome, a JSON-RPC code, a part of the message, or several of these. With none, any failure. */
  toFailWith(failure?: Failure): Result
  /** The tool's own, unless one is given. */
  toMatchOutputSchema(schema?: object): Result
  /** Of a connected server's traffic so far, of a session's path, or of what `check` gave. */
  toHaveNoFindings(options?: FindingOptions): Result
}

const USUAL_TIMEOUT_MS = 120_000
const MOST_PRINTED_STEPS = 3
const TEST_FILE = new RegExp(`${SCENARIO_FILE.source}|\\.jsonl$`, 'i')

type Context = { task?: { result?: { state?: string; errors?: Array<{ message?: string }> } } }

/** For `test.extend`. Each test gets a connection of its own, and one that fails prints the last frames, unless a matcher has. */
export function serverFixture(
  target: Target,
  options?: ConnectOptions,
): (context: Context, use: (server: ConnectedServer) => Promise<void>) => Promise<void> {
  // vitest reads the names in the first parameter from the function's text.
  return async ({ task }, use) => {
    const server = await connect(target, options)
    await use(server).finally(() => server.close())
    const { state, errors = [] } = task?.result ?? {}
    const arePrinted = errors.some(({ message }) => message?.includes(framesHeading(server.session)))
    if (state === 'fail' && !arePrinted) console.error(framesOf(server.session))
  }
}

/** Declares one test for each scenario and each session under a folder. A session needs the `target`. */
export function testScenarios(
  test: (name: string, run: () => Promise<void>, timeoutMs: number) => unknown,
  folder: string,
  target?: Target,
  { timeoutMs = USUAL_TIMEOUT_MS, ...options }: FolderOptions = {},
): void {
  const paths = statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? filesUnder(folder, TEST_FILE) : [folder]
  if (paths.length === 0) throw new UserError(`${folder} has no scenarios. Their names end in .wirescope.yaml.`)
  for (const path of paths) {
    const run = async (): Promise<void> => {
      const signal = AbortSignal.timeout(timeoutMs)
      const input = { ...options, paths: [path], target, signal }
      const report = onlyReport(await performWith('test', input, { isPartial: true }))
      if (report.passed) return
      const failed = report.steps.filter(({ verdict, requestId }) => verdict !== 'same' && requestId !== undefined)
      const { run: session = path } = report
      const redactor = await (await import('../redact/for-replay')).redactorForReplay({ baseline: session })
      const frames = failed
        .slice(0, MOST_PRINTED_STEPS)
        .map(({ requestId }) => framesOf(session, requestId, (text) => redactor.text(text)))
      throw new Error([textReport(report), ...frames].join('\n'))
    }
    // The run is stopped first, so that its report is what the test fails with.
    test(relative(folder, path) || basename(path), run, 2 * timeoutMs)
  }
}
