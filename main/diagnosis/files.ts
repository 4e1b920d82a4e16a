/** Looks at the paths in a command line, so that a failed start's session says which of them were there. */
import { stat } from 'node:fs/promises'
import { resolve } from 'node:path'
import { expandHome } from '../transport/launch'
import type { EventNamed } from './signs'

const MOST_ARGUMENTS = 40
/** A path that was split at its spaces may lie in this many arguments. */
const MOST_PIECES = 5

const looksLikePath = (word: string): boolean => /^~|[\\/]|\.[a-z]{2,3}$/i.test(word) && !word.includes('://')

/** Each argument that may be a path, as it is written, and as it would be after a shell's work. */
export async function lookForFiles({ args, cwd }: EventNamed<'spawn'>): Promise<EventNamed<'files'>> {
  const words = args.slice(0, MOST_ARGUMENTS).map((arg) => arg.replace(/^--?[\w-]+=/, ''))
  const exists = (path: string): Promise<boolean> =>
    stat(resolve(cwd, path)).then(
      () => true,
      () => false,
    )
  const present: string[] = []
  const absent: string[] = []
  for (const [at, word] of words.entries()) {
    if (!looksLikePath(word)) continue
    if (await exists(word)) {
      present.push(word)
      continue
    }
    absent.push(word)
    const joined = words.slice(at + 1, at + MOST_PIECES).map((_, more) => words.slice(at, at + more + 2).join(' '))
    for (const meant of [expandHome(word), word.replace(/^(["'])(.*)\1$/, '$2'), ...joined])
      if (meant !== word && (await exists(meant))) present.push(meant)
  }
  return { event: 'files', present, absent }
}
