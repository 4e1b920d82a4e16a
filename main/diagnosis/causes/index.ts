/** The table of signs and causes. Where several rows fit a failure, the first that is sure wins. */
import type { Cause } from '../cause'
import { HANDSHAKE_CAUSES } from './handshake'
import { SILENCE_CAUSES } from './silence'

export const CAUSES: Cause[] = [HANDSHAKE_CAUSES, SILENCE_CAUSES].flat()
