import { type Dirent, readdirSync, statSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { codeOf, messageOf, UserError } from '@shared/errors'
import { formatNumber } from '@shared/format'
import { CALLS_FOLDER, SCENARIO_FILE } from '@shared/scenario'
import { startOfFile } from '../session/file-ends'

const MOST_FOLDERS = 20_000
const PASSED_OVER = /^(?:node_modules|__pycache__|venv|\.(?!wirescope$).*)$/

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
  } catch (error) {
    throw new UserError(
      `${folder} ${codeOf(error) === 'ENOENT' ? 'does not exist.' : `cannot be read: ${messageOf(error)}`}`,
    )
  }
}

/** The files under a folder whose names match, in order. Links to folders are not followed. */
export function filesUnder(folder: string, pattern = SCENARIO_FILE): string[] {
  const [found, folders] = [[] as string[], [folder]]
  for (const next of folders) {
    if (folders.length > MOST_FOLDERS)
      throw new UserError(
        `${folder} has more than the limit of ${formatNumber(MOST_FOLDERS)} folders. Choose one inside it.`,
      )
    for (const entry of entriesOf(next)) {
      if (entry.isDirectory() && !PASSED_OVER.test(entry.name)) folders.push(join(next, entry.name))
      else if (!entry.isDirectory() && pattern.test(entry.name)) found.push(join(next, entry.name))
    }
  }
  return found.sort()
}

/** YAML files under these folders that say that they are scenarios, and whose names keep them from being run. */
export const misnamedIn = (paths: string[]): string[] =>
  paths
    .flatMap((path) => (statSync(path, { throwIfNoEntry: false })?.isDirectory() ? filesUnder(path, /\.ya?ml$/i) : []))
    .filter(
      (path) =>
        !SCENARIO_FILE.test(path) &&
        basename(dirname(path)) !== CALLS_FOLDER &&
        statSync(path, { throwIfNoEntry: false })?.isFile() &&
        /^\W?wirescope: *1\b/m.test(startOfFile(path).toString()),
    )

/** A file is taken whatever its name. A folder with no scenario is an error, so that a wrong path cannot pass. */
export function scenariosIn(paths: string[], pattern = SCENARIO_FILE): string[] {
  const found = paths.flatMap((path) => {
    const files = statSync(path, { throwIfNoEntry: false })?.isDirectory() ? filesUnder(path, pattern) : [path]
    if (files.length === 0) throw new UserError(`${path} has no scenarios. Their names end in .wirescope.yaml.`)
    return files
  })
  return [...new Set(found)]
}
