import { once } from 'node:events'
import spawn from 'cross-spawn'
import which from 'which'
import { messageOf } from '@shared/errors'
import { readUpTo } from '../util/bytes'

const WAIT_MS = 10_000
const MAX_OUTPUT_BYTES = 1024 * 1024

export interface Trial {
  file: string
  works: boolean
  /** Its output if it works, and otherwise its complaint. */
  said: string
}

/** Runs a program that should end at once. Gives undefined if it is not on the PATH of `env`. */
export async function tryProgram(name: string, args: string[], env: NodeJS.ProcessEnv): Promise<Trial | undefined> {
  const file = await which(name, { path: env.PATH, nothrow: true })
  if (!file) return undefined
  const signal = AbortSignal.timeout(WAIT_MS)
  const child = spawn(file, args, { env, signal, stdio: ['ignore', 'pipe', 'pipe'], windowsHide: true })
  try {
    const outputs = [child.stdout!, child.stderr!].map((stream) => readUpTo(stream, MAX_OUTPUT_BYTES))
    const [, out, err] = await Promise.all([once(child, 'close', { signal }), ...outputs])
    const works = child.exitCode === 0
    return { file, works, said: String(works ? out : err).trim() }
  } catch (error) {
    return { file, works: false, said: signal.aborted ? `no answer in ${WAIT_MS / 1000} s` : messageOf(error) }
  }
}
