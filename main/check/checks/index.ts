import type { Check } from '../check'
import { APP_CHECKS } from './apps'
import { FRAMING_CHECKS } from './framing'
import { HTTP_CHECKS } from './http'
import { PROBE_CHECKS } from './probes'
import { QUIRK_CHECKS } from './quirks'
import { RESULT_CHECKS } from './results'
import { SECURITY_CHECKS } from './security'
import { SEQUENCE_CHECKS } from './sequence'
import { TOOL_CHECKS } from './tools'

export const CHECKS: Check[] = [
  FRAMING_CHECKS,
  SEQUENCE_CHECKS,
  HTTP_CHECKS,
  QUIRK_CHECKS,
  RESULT_CHECKS,
  TOOL_CHECKS,
  SECURITY_CHECKS,
  APP_CHECKS,
  PROBE_CHECKS,
].flat()
