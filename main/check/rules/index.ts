import type { Rule } from '../rule'
import { FRAMING_RULES } from './framing'
import { HTTP_RULES } from './http'
import { PROBE_RULES } from './probes'
import { RESULT_RULES } from './results'
import { SECURITY_RULES } from './security'
import { SEQUENCE_RULES } from './sequence'
import { TOOL_RULES } from './tools'

export const RULES: Rule[] = [
  FRAMING_RULES,
  SEQUENCE_RULES,
  HTTP_RULES,
  RESULT_RULES,
  TOOL_RULES,
  SECURITY_RULES,
  PROBE_RULES,
].flat()
