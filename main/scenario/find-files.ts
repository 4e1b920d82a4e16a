import { type Dirent, readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { codeOf, messageOf, UserError } from '@shared/errors'
import { formatNumber } from '@shared/format'
import { SCENARIO_FILE } from '@shared/scenario'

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

/** A file is taken whatever its name. A folder with no scenario is an error, so that a wrong path cannot pass. */
export function scenariosIn(paths: string[], pattern = SCENARIO_FILE): string[] {
  const found = paths.flatMap((path) => {
    const files = statSync(path, { throwIfNoEntry: false })?.isDirectory() ? filesUnder(path, pattern) : [path]
    if (files.length === 0) throw new UserError(`${path} has no scenarios. Their names end in .wirescope.yaml.`)
    return files
  })
  return [...new Set(found)]
}
