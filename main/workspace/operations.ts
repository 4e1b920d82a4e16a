import type { Watch } from '@shared/ipc/jobs'
import { readSettings } from '../config/settings'
import type { Context } from '../operations/context'
import type { Jobs } from './jobs'
import type { Prompts } from './prompts'

export type WindowContext = Context & Required<Watch>

/** What the window gives to an operation: a job that can be stopped, its dialogs, and the defaults in Settings. */
export class Operations {
  constructor(
    readonly jobs: Jobs,
    private readonly prompts: Prompts,
  ) {}

  job<Result>(name: string, work: (context: WindowContext) => Promise<Result>): Promise<Result> {
    return this.jobs.run(name, async (watch) =>
      work({
        ...watch,
        showsSecrets: true,
        timeoutSeconds: (await readSettings()).timeoutSeconds,
        askerFor: (server) => this.prompts.variablesAsker(server, () => watch.signal),
        agreesToSetup: (file, lines) => this.prompts.agreesToSetup(file, lines, watch.signal),
      }),
    )
  }
}
