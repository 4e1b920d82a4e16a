/** What an entry says about developing its server: VS Code's `dev`, Roo's `watchPaths`, and our own `environments`. */
import { asObject, type Json, type JsonObject } from '@shared/json/value'
import { DEBUGGERS, type Server, type StdioServer } from '@shared/server'
import { field, textField, textRecord, type Warn } from './fields'

const START_OF_RELATIVE = /^(?!!?(?:[\\/~$]|[A-Za-z]:))!?/

export function devSettingsOf(entry: JsonObject, warn: Warn): Pick<StdioServer, 'watch' | 'debug'> {
  const dev = field(entry, 'dev')
  const patterns = [field(dev, 'watch') ?? field(entry, 'watchPaths') ?? []].flat()
  // VS Code's are relative to the project, and ours to the working folder.
  const isElsewhere = field(dev, 'watch') !== undefined && field(entry, 'cwd') !== undefined
  const isText = (given: Json): boolean => typeof given !== 'object'
  if (!patterns.every(isText)) warn('A pattern to watch is not text, and was passed over.')
  const watch = patterns
    .filter((given) => isText(given) && given !== '')
    .map(String)
    .map((pattern) => (isElsewhere ? pattern.replace(START_OF_RELATIVE, '$&${workspaceFolder}/') : pattern))
  const debug = field(dev, 'debug')
  const named = typeof debug === 'string' ? debug : textField(debug, 'type')
  const type = DEBUGGERS.find((known) => known === named?.toLowerCase().replace(/^python$/, 'debugpy'))
  if (named !== undefined && !type) warn(`The debugger "${named}" is not known, and was passed over.`)
  const debugpyPath = textField(debug, 'debugpyPath')
  return { watch, debug: type && { type, ...(debugpyPath && { debugpyPath }) } }
}

export function environmentsOf(entry: JsonObject): Server['environments'] {
  const sets = [...asObject(field(entry, 'environments'))]
  return Object.fromEntries(sets.map(([name, set]) => [name, textRecord(set, `environments.${name}`)]))
}
