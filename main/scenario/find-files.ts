import { type Dirent, existsSync, readdirSync, statSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { codeOf, messageOf, UserError } from '@shared/errors'
import { formatNumber } from '@shared/format'
import { CALLS_FOLDER, SCENARIO_FILE } from '@shared/scenario'
import { startOfFile } from '../session/file-ends'
import { kindOfFile } from '../session/foreign'
import { notesPath } from '../session/notes'
import { readSessionHeader } from '../session/reader'

const MOST_FOLDERS = 20_000
const TOO_MANY_FOLDERS = `has more than the limit of ${formatNumber(MOST_FOLDERS)} folders. Choose one inside it.`
const PASSED_OVER = /^(?:node_modules|__pycache__|venv|\.(?!wirescope$).*)$/

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
  } catch (error) {
    const cause = codeOf(error) === 'ENOENT' ? 'does not exist.' : `cannot be read: ${messageOf(error)}`
    throw new UserError(`${folder} ${cause}`)
  }
}

/** The files under a folder whose names match, in order. Links to folders are not followed. */
export function filesUnder(folder: string, pattern = SCENARIO_FILE, passedOver = PASSED_OVER): string[] {
  const found: string[] = []
  const folders = [folder]
  for (const next of folders) {
    if (folders.length > MOST_FOLDERS) throw new UserError(`${folder} ${TOO_MANY_FOLDERS}`)
    for (const entry of entriesOf(next)) {
      if (entry.isDirectory() && !passedOver.test(entry.name)) folders.push(join(next, entry.name))
      else if (!entry.isDirectory() && pattern.test(entry.name)) found.push(join(next, entry.name))
    }
  }
  return found.sort()
}

/** A YAML file that says that it is a scenario, and whose name keeps it from being run. */
function isMisnamed(path: string): boolean {
  if (!/\.ya?ml$/i.test(path) || basename(dirname(path)) === CALLS_FOLDER) return false
  return /^\W?wirescope: *1\b/m.test(startOfFile(path).toString())
}

/** Whether a file is a session that was exported or given rules, a session that was only recorded, or neither. */
function sessionKindOf(path: string): 'test' | 'recording' | undefined {
  if (!/\.jsonl$/i.test(path)) return undefined
  if (existsSync(notesPath(path))) return 'test'
  if (kindOfFile(path) !== 'session') return undefined
  try {
    // An export leaves out the id of the process that recorded the session.
    return readSessionHeader(path).pid === undefined ? 'test' : 'recording'
  } catch {
    // Its replay says what is wrong with it.
    return 'test'
  }
}

export interface FoundTests {
  scenarios: string[]
  /** The sessions that were saved as tests. One that was only recorded may hold calls that must not be made again. */
  sessions: string[]
  /** About the files that look like tests, and are not run. */
  remarks: string[]
}

/**
 * A file that is named is a session if it ends in .jsonl, and otherwise a scenario. A folder with no test is an error,
 * so that a wrong path cannot pass.
 */
export function testsIn(paths: string[]): FoundTests {
  const scenarios = new Set<string>()
  const sessions = new Set<string>()
  const remarks: string[] = []

  function takeSession(path: string): void {
    const kind = sessionKindOf(path)
    if (kind === 'test') sessions.add(path)
    else if (kind === 'recording')
      remarks.push(`${path} was not run, because it is a recording that was not saved as a test. Name it to run it.`)
  }

  for (const given of paths) {
    if (!statSync(given, { throwIfNoEntry: false })?.isDirectory()) {
      const kind = /\.jsonl$/i.test(given) ? sessions : scenarios
      kind.add(given)
      continue
    }
    const files = filesUnder(given, /\.(?:ya?ml|jsonl)$/i)
    for (const path of files) {
      if (SCENARIO_FILE.test(path)) scenarios.add(path)
      else if (!statSync(path, { throwIfNoEntry: false })?.isFile()) continue
      else if (isMisnamed(path)) remarks.push(`${path} was not run, because its name does not end in .wirescope.yaml.`)
      else takeSession(path)
    }
    if (!files.some((path) => scenarios.has(path) || sessions.has(path)))
      throw new UserError([`${given} has no scenarios. Their names end in .wirescope.yaml.`, ...remarks].join('\n'))
  }
  return { scenarios: [...scenarios], sessions: [...sessions], remarks }
}
