import type { CheckOptions, CheckResult, GenerateOptions, GenerateResult } from './check-types'
import { performWith } from './perform'
import type { Target } from './types'

export type * from './check-types'

/** Holds a session, or what a server lists, against the specification. No tool is called, except by a probe. */
export function check(subject: string | Target, options?: CheckOptions): Promise<CheckResult> {
  const named = typeof subject === 'string' ? { session: subject } : { target: subject }
  return performWith('check', { ...options, ...named })
}

/** Calls these tools for real, with valid and invalid arguments that are made from their schemas. */
export function generate(target: Target, tools: string | string[], options?: GenerateOptions): Promise<GenerateResult> {
  return performWith('generate', { ...options, target, tools: [tools].flat() })
}
