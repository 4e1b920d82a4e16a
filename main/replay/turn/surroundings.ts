/** A rules file's `setup` and `folders`, for a scenario in another folder. */
import { dirname, isAbsolute, relative, resolve, sep } from 'node:path'
import { asObject, type JsonObject, parseJson } from '@shared/json/value'
import type { Surroundings } from '@shared/replay'
import type { Redactor } from '../../redact/redactor'

export function headOf(
  { setup, folders }: Surroundings,
  session: string,
  file: string,
  redactor: Redactor,
): JsonObject {
  const respelt = (folder: string): string => {
    if (isAbsolute(folder) || /^[~$]/.test(folder)) return folder
    return relative(dirname(file), resolve(dirname(session), folder)).replaceAll(sep, '/') || '.'
  }
  const head = {
    setup: setup && { ...setup, cwd: setup.cwd && respelt(setup.cwd) },
    folders: folders && Object.fromEntries(Object.entries(folders).map(([from, to]) => [from, respelt(to)])),
  }
  return asObject(parseJson(redactor.text(JSON.stringify(head))))
}
