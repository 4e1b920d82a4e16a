/** Reads a scenario's `setup` and `folders`. */
import { asArray, isJsonObject, type JsonObject } from '@shared/json/value'
import type { Setup, Surroundings } from '@shared/replay'
import schema from '../../../assets/scenario.schema.json'
import { folderPair } from '../../run/folders'
import { isSeconds, SECONDS } from './read-step'
import type { Source } from './source'
import { asText } from './variables'

const SETUP_FORM = '"setup" should be one command, such as "setup: npm run reset". Join several with &&.'

function readSetup(source: Source, root: JsonObject): Setup | undefined {
  const setup = root.get('setup') ?? undefined
  if (setup === undefined) return undefined
  if (typeof setup === 'string' && setup.trim() !== '') return { command: setup }
  if (!isJsonObject(setup)) source.fail(root, 'setup', SETUP_FORM)
  source.requireKnown(setup, 'a setup', schema.definitions.setup)
  const args = setup.get('args') ?? undefined
  if (args !== undefined && !Array.isArray(args))
    source.fail(setup, 'args', '"args" should be a list, such as [reset.js].')
  return {
    command: source.text(setup, 'command') || source.fail(root, 'setup', '"setup" needs a "command".'),
    args: args && asArray(args).map(asText),
    cwd: source.text(setup, 'cwd'),
    timeout: source.number(setup, 'timeout', SECONDS, isSeconds),
  }
}

function readFolders(source: Source, root: JsonObject): Surroundings['folders'] {
  const folders = source.object(root, 'folders')
  if (!folders) return undefined
  const pairs = Array.from(folders.keys(), (from) => [from, source.text(folders, from) ?? ''] as const)
  for (const [from, to] of pairs) source.at(folders, from, () => folderPair(from, to, source.file))
  return Object.fromEntries(pairs)
}

export function readSurroundings(source: Source, root: JsonObject): Surroundings {
  return { setup: readSetup(source, root), folders: readFolders(source, root) }
}
