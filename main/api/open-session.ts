import { z } from 'zod'
import { sessionPath } from '../operations/fields'
import { parseInput } from '../operations/operation'
import { readSteps } from '../session/steps'
import { callOf } from './call'
import type { Session, Stoppable } from './types'

const openInput = z.strictObject({ path: sessionPath, signal: z.custom<AbortSignal>().optional() })

/** Reads a session, or another tool's log, as calls. Nothing is written. */
export async function openSession(file: string, options: Stoppable = {}): Promise<Session> {
  const { path, signal } = await parseInput(openInput, { ...options, path: file })
  const { header, revision, steps, problems } = await readSteps(path, { signal })
  const calls = steps.flatMap(({ number, method, params, outcome, answer, tookMs = 0 }) =>
    outcome ? { ...callOf(method, params, outcome, answer, tookMs), step: number, params } : [],
  )
  return { path, server: header.server.name, revision, startedAt: new Date(header.startedAt), calls, problems }
}
