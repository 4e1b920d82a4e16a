/** What testing tools with generated inputs comes to. These types are published with the library. */
import type { JsonText } from './json/text'
import type { Verdict } from './verdict'

export type FaultKind = 'crash' | 'hang' | 'internal-error' | 'injection' | 'invalid-accepted' | 'bad-output'

export const FAULT_TITLES: Record<FaultKind, string> = {
  crash: 'Crash',
  hang: 'Hang',
  'internal-error': 'Internal error',
  injection: 'Unescaped input',
  'invalid-accepted': 'Invalid input accepted',
  'bad-output': 'Bad output',
}

/** A server may take or refuse a `doubtful` input, such as one that breaks only a `format`. */
export type Validity = 'valid' | 'invalid' | 'doubtful'

export interface GenerateRequest {
  tools: string[]
  /** Arguments that work, for the control calls. */
  arguments?: JsonText
  /** The most inputs for each tool. By default, 100. */
  runs?: number
  /** Makes the inputs of an earlier run again. */
  seed?: number
  /** A folder in which to write a scenario for each fault. Without it, none is written. */
  out?: string
}

/** Arguments are JSON text here, so that their numbers stay exact. */
export interface FoundFault {
  kind: FaultKind
  message: string
  /** The end of the server's stderr, after a crash. */
  stderr?: string
  /** The fewest and smallest calls that bring it about. Most often there is one. */
  calls: Array<{ args: JsonText; validity: Validity }>
  /** The arguments with which it was first seen. */
  original: JsonText
  /** It came again after a restart. */
  reproduced: boolean
  /** Shrinking ran to its end. */
  shrunk: boolean
  /** The path of its scenario. */
  scenario?: string
  /** False when the fault already had a scenario, which was left as it was. */
  isNewScenario?: boolean
}

export interface TestedTool {
  tool: string
  outcome: 'passed' | 'failed' | 'not-tested'
  /** Why it was not tested, or not to the end. */
  problem?: string
  /** Other arguments for the control call may mend the problem. */
  hasBadControl?: boolean
  /** What a reader of the verdict should know was left out. */
  notes: string[]
  /** The arguments of the control call. */
  control: JsonText
  /** The generated inputs that were sent, without those of shrinking. */
  sent: Record<Validity, number>
  /** How many of the valid inputs got a result. */
  accepted: number
  faults: FoundFault[]
}

export interface GenerateResult {
  passed: boolean
  verdict: Verdict
  seed: number
  runs: number
  session: string
  /** Empty when the server failed before its tools were listed. */
  tools: TestedTool[]
}
