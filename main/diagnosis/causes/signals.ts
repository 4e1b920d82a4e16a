/** The system ended the process. A shell or a container reports a signal as 128 and its number. */
import type { Cause, Explanation } from '../cause'
import { errorRow, fatalErrorOf, hasEnded, howItEnded, isOnlyExit, matchIn, placeOf } from '../process'
import type { Signs } from '../signs'

/** The numbers are those that Linux and macOS share. */
const SIGNAL_BY_CODE: Record<number, string> = {
  129: 'SIGHUP',
  130: 'SIGINT',
  132: 'SIGILL',
  134: 'SIGABRT',
  136: 'SIGFPE',
  137: 'SIGKILL',
  139: 'SIGSEGV',
  141: 'SIGPIPE',
  143: 'SIGTERM',
}

interface Meaning {
  what: string
  fix: string
}

const NATIVE_CRASH: Meaning = {
  what: 'a crash in native code',
  fix: 'Install its native modules again for this runtime. PYTHONFAULTHANDLER=1, or a core dump, shows where it crashes.',
}
const ILLEGAL_INSTRUCTION: Meaning = {
  what: 'an instruction that this processor does not have',
  fix: 'Use a build for this processor. Under emulation, or with no AVX, take another build of its native packages.',
}
const ABORT: Meaning = {
  what: 'an abort by its own code, as after a failed assertion',
  fix: 'Look at its last lines on stderr, which name what failed.',
}
const STOPPED: Meaning = {
  what: 'a request to stop from another process',
  fix: 'Look for what stops it: a watcher, a second copy that ends the first, or a script that ends processes by name.',
}
const MEANING_BY_SIGNAL: Record<string, Meaning> = {
  SIGKILL: {
    what: 'a kill from outside, most often by the system when memory runs out',
    fix: 'Give it more memory, or have it use less: dmesg or docker inspect shows such a kill. On macOS, a program with a broken signature ends so too.',
  },
  SIGSEGV: NATIVE_CRASH,
  SIGBUS: NATIVE_CRASH,
  SIGFPE: NATIVE_CRASH,
  SIGTRAP: NATIVE_CRASH,
  SIGILL: ILLEGAL_INSTRUCTION,
  SIGABRT: ABORT,
  SIGTERM: STOPPED,
  SIGINT: STOPPED,
  SIGHUP: STOPPED,
  SIGPIPE: {
    what: 'a write to a pipe or socket that was closed',
    fix: 'Have it ignore SIGPIPE, and handle the failed write.',
  },
}
const WRONG_DLL: Meaning = {
  what: 'a DLL that is missing or does not fit',
  fix: 'Install the Visual C++ runtime, and see that PATH and SystemRoot are in the server’s env.',
}
const MEANING_BY_STATUS: Record<string, Meaning> = {
  C0000005: NATIVE_CRASH,
  C0000374: NATIVE_CRASH,
  C000001D: ILLEGAL_INSTRUCTION,
  C0000409: ABORT,
  C000013A: STOPPED,
  C00000FD: { what: 'a stack overflow', fix: 'Look for a recursion with no end.' },
  C0000135: WRONG_DLL,
  C0000139: WRONG_DLL,
  C0000142: WRONG_DLL,
  C000007B: WRONG_DLL,
}

/** The name of what ended the process, and its meaning. */
function deathOf({ exit }: Signs): (Meaning & { name: string }) | undefined {
  const code = exit?.code ?? 0
  const signal = exit?.signal ?? SIGNAL_BY_CODE[code] ?? ''
  // Windows' codes are written with or without a sign.
  const status = (code >>> 0).toString(16).toUpperCase()
  const meaning = MEANING_BY_SIGNAL[signal] ?? MEANING_BY_STATUS[status]
  return meaning && { ...meaning, name: signal || `0x${status}` }
}

const outOfMemory = (line: string): Explanation => ({
  cause: 'The server ran out of memory.',
  fix: 'Have it hold less at a time, or raise its limit (--max-old-space-size for Node, -Xmx for Java).',
  evidence: [line],
})

export const MEMORY_CAUSES: Cause[] = [
  errorRow('out-of-memory', ({ lines }) => {
    const found = matchIn(
      lines,
      /heap out of memory|^MemoryError|OutOfMemory(?:Error|Exception)|runtime: out of memory|^memory allocation of \d+ bytes failed|std::bad_alloc/,
    )
    return found && outOfMemory(found.line)
  }),
]

function signalRow(fits: (signal: string) => boolean): Cause {
  return {
    name: 'ended-by-signal',
    explains: ['start', 'crash'],
    read(signs, failure) {
      const death = hasEnded(failure) ? deathOf(signs) : undefined
      if (!death || !fits(death.name)) return undefined
      const error = fatalErrorOf(signs)
      const isOwnDoing = death.what === ABORT.what && error?.isMarked
      const meaning = signs.exit?.signal ? death.what : `${death.name}, ${death.what}`
      return {
        cause: `${howItEnded(signs, failure)}, which means ${meaning}${isOwnDoing ? `: ${error.line}` : '.'}`,
        fix: death.fix,
        evidence: [error && !isOwnDoing && `It had written: ${error.line}`, isOwnDoing && placeOf(error)],
        hidesSymptom: isOnlyExit(failure),
      }
    },
  }
}

const isAbort = (name: string): boolean => name === 'SIGABRT' || name === '0xC0000409'

/** A process that is killed has no last word, so an error before that is not the cause. */
export const KILL_CAUSES: Cause[] = [signalRow((name) => !isAbort(name))]

/** A runtime aborts after it has written its error, which other rows may know. */
export const ABORT_CAUSES: Cause[] = [signalRow(isAbort)]
