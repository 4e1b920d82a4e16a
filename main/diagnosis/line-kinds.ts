/** Tells apart the lines that a program writes as it fails. Sound servers print alarming things too. */

/**
 * - `error` reports a failure, and `warning` something that the program went past.
 * - `recovery` shows that the program outlived whatever it had reported before.
 * - `afterword` says only that it has failed, as a launcher does after the real error.
 */
export type LineKind = 'error' | 'warning' | 'recovery' | 'afterword' | 'other'

/** A logger's level stands within this many characters of the start, after a time and a name. */
const LEVEL_WITHIN = 90
const MILD_LEVEL =
  /\b(?:WARN(?:ING)?|[Ww]arn(?:ing)?|\w{1,40}Warning|NOTICE|INFO|DEBUG|TRACE)\b|(?:^|[["=]|npm )(?:info|debug|notice)\b|"level":[1-4]0\b/
const GRAVE_LEVEL = /\b(?:error|err!|fatal|critical|panic(?:ked)?|exception)(?!\w)|\w(?:Error|Exception)\b|^\s*[×✗❌]/i
const TROUBLE =
  /\b(?:fail(?:ed|ure)|cannot|can't|could ?n[o']t|unable to|missing|required|invalid|unknown|unrecogni[sz]ed|denied|refused|illegal|must|no such|no module|bad (?:option|interpreter)|not (?:set|found|defined|recognized|installed|running|exist|loaded|a TTY)|already (?:in use|running)|is locked|ENOENT|EACCES|ECONNREFUSED|EADDRINUSE)\b/i
const GIVES_UP = /\b(?:exiting|aborting|giving up)\b/i
const GOES_ON =
  /\b(?:continuing|falling back|using (?:the )?(?:defaults?|fallback)|ignoring|ignored|skipping|non-fatal)\b/i
const IS_UP =
  /\brunning on stdio|\b(?:server|transport)\b.{0,40}\b(?:started|running|ready|listening|connected)\b|\bstarting\b.{0,40}\bserver\b|\blistening on\b|\bready\W{0,3}$/i
const ADVICE =
  /^\W{0,4}(?:please|make sure|ensure|try|run|see|hint|tip|help|note|set|for (?:more|further|help)|if|you can|use|usage|check|did you|is the|example|to (?:fix|see|get))\b/i
const NODES_AFTERWORD = /^(?:Node\.js v\d|\(Use `node --trace|Emitted 'error' event on )/
const AFTERWORD =
  /^(?:exit status \d|make(?:\[\d+\])?: \*\*\*|Aborted|Segmentation fault|Killed$)|A complete log of this run|ELIFECYCLE|Command failed with exit code|\bexit(?:ed|ing) with (?:exit )?(?:code|status)|\b(?:startup|start-up|initialization) failed\W{0,3}(?:exiting\W{0,3})?$|\bfailed to (?:start|run|initialize)(?: the)?(?: MCP)?(?: server)?\W{0,3}(?:exiting\W{0,3})?$/i
const WINDS_UP = /\b(?:shutting down|cleanup|cleaning up)\b/i

export const isGrave = (line: string): boolean => GRAVE_LEVEL.test(line.slice(0, LEVEL_WITHIN))

export function isMild(line: string): boolean {
  const start = line.slice(0, LEVEL_WITHIN)
  const mildAt = start.search(MILD_LEVEL)
  const graveAt = start.search(GRAVE_LEVEL)
  return mildAt !== -1 && (graveAt === -1 || mildAt < graveAt) && !GIVES_UP.test(line)
}

export const goesOn = (line: string): boolean => GOES_ON.test(line)

/** `line` is not part of a stack trace. */
export function kindOfLine(line: string): LineKind {
  if (NODES_AFTERWORD.test(line)) return 'afterword'
  // What is indented goes on from the line above, unless it begins with a level of its own.
  const isIndented = /^\s/.test(line) && !/^\s+(?:×|ERROR\b|INFO\b|WARN)/.test(line)
  if (isIndented || ADVICE.test(line)) return 'other'
  if (goesOn(line)) return 'recovery'
  const isTrouble = GRAVE_LEVEL.test(line) || TROUBLE.test(line)
  if (!isTrouble && IS_UP.test(line) && !/\bnot\b|\?/.test(line)) return 'recovery'
  if (isMild(line)) return 'warning'
  if (AFTERWORD.test(line) || (!isTrouble && WINDS_UP.test(line))) return 'afterword'
  return isTrouble ? 'error' : 'other'
}
