/** Looks at the paths in a command line, so that a failed start's session says which of them were there. */
import { stat } from 'node:fs/promises'
import { dirname, join, resolve } from 'node:path'
import { expandHome } from '../transport/launch'
import type { EventNamed } from './signs'

const MOST_ARGUMENTS = 40
/** A path that was split at its spaces may lie in this many arguments. */
const MOST_PIECES = 5
const PROJECT_FILES = ['package.json', 'pom.xml', 'build.gradle', 'build.gradle.kts']
const PYTHON_IN_ENVIRONMENT = process.platform === 'win32' ? 'Scripts/python.exe' : 'bin/python'

const looksLikePath = (word: string): boolean => /^~|[\\/]|\.[a-z]{2,3}$/i.test(word) && !word.includes('://')

const withVariables = (word: string): string =>
  word.replace(/^(?:\$\{(\w+)\}|\$(\w+)|%(\w+)%)(?=[\\/])/, (whole, ...names: Array<string | undefined>) => {
    return process.env[names.slice(0, 3).find(Boolean) ?? ''] ?? whole
  })

/** What may have been meant by a path that is not there, and the project that would build it. */
function inPlaceOf(word: string, following: string[]): string[] {
  const joined = following.map((_, more) => [word, ...following.slice(0, more + 1)].join(' '))
  const project = /^(.*?)(?<![^\\/])(?:dist|build|out|target)[\\/]/.exec(word)?.[1]
  const projectFiles = project === undefined ? [] : PROJECT_FILES.map((name) => join(project, name))
  // The working folder may be another than the one in which the user typed the path.
  return [expandHome(word), withVariables(word), resolve(word), ...joined, ...projectFiles]
}

/** The Pythons of virtual environments beside a script, or one folder above it. */
const environmentsOf = (script: string): string[] =>
  ['.venv', 'venv', '../.venv', '../venv'].map((folder) => resolve(dirname(script), folder, PYTHON_IN_ENVIRONMENT))

/** Each argument that may be a path, as it is written, and the files that show what was meant. */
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
    let related: string[] = []
    if (await exists(word)) {
      present.push(word)
      if (word.endsWith('.py')) related = environmentsOf(resolve(cwd, word))
    } else {
      absent.push(word)
      related = inPlaceOf(word, words.slice(at + 1, at + MOST_PIECES))
    }
    for (const path of new Set(related)) if (await exists(path)) present.push(path)
  }
  return { event: 'files', present, absent }
}
