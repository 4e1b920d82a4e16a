import { z } from 'zod'
import { mockOf, type MockServing } from '../mock/mock'
import { peekAtNotes } from '../session/notes'
import { readSteps } from '../session/steps'
import type { Context } from './context'
import { flag, sessionPath } from './fields'
import { operation } from './operation'

export interface MockHooks {
  /** Told of each call that the session has no answer to. */
  onMiss(message: string): void
}

export interface Mocked {
  serving: MockServing
  /** What the mock cannot do as the server did. Each was also given to `warn`. */
  warnings: string[]
  listen(port: number): Promise<{ url: string; close(): Promise<void> }>
}

export const mock = operation({
  name: 'mock',
  summary: 'Make an MCP server that answers as a session did.',
  input: z.strictObject({ session: sessionPath, delays: flag('Takes as long as the server did.') }),
  async run({ session, delays }, { signal, onProgress, warn, onMiss }: Context & MockHooks): Promise<Mocked> {
    const recording = await readSteps(session, { signal, onProgress, withNotifications: true })
    const notes = recording.steps.some(({ isRedacted }) => isRedacted) ? await peekAtNotes(session) : undefined
    const serving = mockOf(recording, { withDelays: delays, onMiss, shapes: notes?.marks })
    const warnings = [...recording.problems, serving.warning, notes?.problem].filter((one) => one !== undefined)
    for (const warning of warnings) warn?.(`${session}: ${warning}`)
    return { serving, warnings, listen: async (port) => (await import('../server/http')).serveOnHttp(port, serving) }
  },
})
