import type { Check } from '../check'
import { APP_CHECKS } from './apps'
import { CLIENT_SCHEMA_CHECKS } from './client-schemas'
import { FRAMING_CHECKS } from './framing'
import { HTTP_CHECKS } from './http'
import { PROBE_CHECKS } from './probes'
import { QUIRK_CHECKS } from './quirks'
import { REFUSAL_CHECKS } from './refusals'
import { RESULT_CHECKS } from './results'
import { SECURITY_CHECKS } from './security'
import { SEQUENCE_CHECKS } from './sequence'
import { SIGN_IN_CHECKS } from './sign-in'
import { TOOL_CHECKS } from './tools'

const needing = (needs: Check['needs'], checks: Check[]): Check[] => checks.map((check) => ({ needs, ...check }))

export const CHECKS: Check[] = [
  FRAMING_CHECKS,
  REFUSAL_CHECKS,
  SEQUENCE_CHECKS,
  needing('http', HTTP_CHECKS),
  needing('http', SIGN_IN_CHECKS),
  QUIRK_CHECKS,
  needing('tool-result', RESULT_CHECKS),
  needing('tool', TOOL_CHECKS),
  needing('tool', CLIENT_SCHEMA_CHECKS),
  needing('tool', SECURITY_CHECKS),
  needing('app-run', APP_CHECKS),
  PROBE_CHECKS,
].flat()

export const CHECK_NAMES = CHECKS.map(({ name }) => name)
