import type {
  CheckEachOptions,
  CheckOptions,
  CheckResult,
  CheckResults,
  GenerateOptions,
  GenerateResult,
  WholeConfig,
} from './check-types'
import { performWith } from './perform'
import type { Target } from './types'

export type * from './check-types'

/** Holds a session, or what a server lists, against the specification. No tool is called, except by a probe. */
export function check(subject: string | Target, options?: CheckOptions): Promise<CheckResult>
/** Checks every server of a config file. */
export function check(subject: WholeConfig, options?: CheckEachOptions): Promise<CheckResults>
export function check(
  subject: string | Target | WholeConfig,
  options?: CheckOptions,
): Promise<CheckResult | CheckResults> {
  if (typeof subject === 'string') return performWith('check', { ...options, session: subject })
  if (isWholeConfig(subject)) return performWith('checkEach', { ...options, ...subject })
  return performWith('check', { ...options, target: subject })
}

const isWholeConfig = (subject: Target | WholeConfig): subject is WholeConfig =>
  'config' in Object(subject) && !('server' in subject)

/** Calls these tools for real, with valid and invalid arguments that are made from their schemas. */
export function generate(target: Target, tools: string | string[], options?: GenerateOptions): Promise<GenerateResult> {
  return performWith('generate', { ...options, target, tools: [tools].flat() })
}
