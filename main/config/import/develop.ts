/** What an entry says about developing its server: VS Code's `dev`, Roo's `watchPaths`, and our own `environments`. */
import { asObject, type JsonObject } from '@shared/json/value'
import { DEBUGGERS, type Server, type StdioServer } from '@shared/server'
import { field, scalar, textField, textRecord } from './fields'

export function devSettingsOf(
  entry: JsonObject,
  warn: (message: string) => void,
): Pick<StdioServer, 'watch' | 'debug'> {
  const dev = field(entry, 'dev')
  const patterns = [field(dev, 'watch') ?? field(entry, 'watchPaths') ?? []].flat()
  // VS Code's are relative to the project, and ours to the working folder.
  const isElsewhere = field(dev, 'watch') !== undefined && field(entry, 'cwd') !== undefined
  const watch = patterns.flatMap((given) => {
    if (typeof given === 'object') return (warn('A pattern to watch is not text, and was passed over.'), [])
    const pattern = scalar(given, 'A pattern')
    const isRelative = !/^!?(?:[\\/~$]|[A-Za-z]:)/.test(pattern)
    return pattern === '' ? [] : isElsewhere && isRelative ? pattern.replace(/^!?/, '$&${workspaceFolder}/') : pattern
  })
  const debug = field(dev, 'debug')
  const named = typeof debug === 'string' ? debug : textField(debug, 'type')
  const type = DEBUGGERS.find((known) => known === named?.toLowerCase().replace(/^python$/, 'debugpy'))
  if (named !== undefined && !type) warn(`The debugger "${named}" is not known, and was passed over.`)
  const debugpyPath = textField(debug, 'debugpyPath')
  return { watch, debug: type && { type, ...(debugpyPath && { debugpyPath }) } }
}

export const environmentsOf = (entry: JsonObject): Server['environments'] =>
  Object.fromEntries(
    Array.from(asObject(field(entry, 'environments')), ([name, set]) => [
      name,
      textRecord(set, `environments.${name}`),
    ]),
  )
