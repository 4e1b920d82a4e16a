/** The table of signs and causes. Where several rows fit a failure, the first that is sure wins. */
import type { Cause } from '../cause'
import { COMMAND_CAUSES } from './command'
import { HANDSHAKE_CAUSES } from './handshake'
import { MID_SESSION_CAUSES } from './mid-session'
import { MODULE_CAUSES } from './modules'
import { CODE_CAUSES, NOT_SERVING_CAUSES, QUIET_END_CAUSES } from './not-serving'
import { CONTAINER_CAUSES, PACKAGE_CAUSES, QUIET_LAUNCHER_CAUSES } from './packages'
import { PATH_CAUSES, PATH_GUESSES } from './paths'
import { REMOTE_CAUSES } from './remote'
import { RUNTIME_CAUSES } from './runtimes'
import { ABORT_CAUSES, KILL_CAUSES, MEMORY_CAUSES } from './signals'
import { SILENCE_CAUSES } from './silence'
import { SURROUNDINGS_CAUSES, SYSTEM_CAUSES } from './surroundings'

/** In the order in which a start can fail: the command, its launcher and runtime, and then the server's own code. */
const PROCESS_CAUSES: Cause[] = [
  KILL_CAUSES,
  COMMAND_CAUSES,
  MEMORY_CAUSES,
  CONTAINER_CAUSES,
  RUNTIME_CAUSES,
  PACKAGE_CAUSES,
  SYSTEM_CAUSES,
  MODULE_CAUSES,
  PATH_CAUSES,
  SURROUNDINGS_CAUSES,
  CODE_CAUSES,
  MID_SESSION_CAUSES,
  ABORT_CAUSES,
  NOT_SERVING_CAUSES,
].flat()

/** These have no words of the server's to go by, so any other row says more. */
const QUIET_CAUSES: Cause[] = [QUIET_LAUNCHER_CAUSES, PATH_GUESSES, QUIET_END_CAUSES].flat()

export const CAUSES: Cause[] = [REMOTE_CAUSES, PROCESS_CAUSES, HANDSHAKE_CAUSES, SILENCE_CAUSES, QUIET_CAUSES].flat()
