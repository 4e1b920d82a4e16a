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

const needing = (needs: Check['needs'], checks: Check[]): Check[] => checks.map((check) => ({ needs, ...check }))

export const CHECKS: Check[] = [
  FRAMING_CHECKS,
  SEQUENCE_CHECKS,
  needing('http', HTTP_CHECKS),
  QUIRK_CHECKS,
  needing('tool-result', RESULT_CHECKS),
  needing('tool', TOOL_CHECKS),
  needing('tool', SECURITY_CHECKS),
  needing('app-run', APP_CHECKS),
  PROBE_CHECKS,
].flat()

export const CHECK_NAMES = CHECKS.map(({ name }) => name)
