/** An MCPB bundle's `manifest.json`. The bundle's own folder becomes the server's workspace folder. */
import { UserError } from '@shared/errors'
import { asObject, type Json, type JsonObject } from '@shared/json/value'
import type { ServerInput } from '@shared/server'
import { field, flagField, scalar, textField } from './fields'

export const isBundleManifest = (root: Json): boolean =>
  field(field(root, 'server'), 'mcpConfig', 'entryPoint') !== undefined

const FOLDERS: Record<string, string> = {
  HOME: '',
  DESKTOP: '/Desktop',
  DOCUMENTS: '/Documents',
  DOWNLOADS: '/Downloads',
}

function withFolders(value: Json): Json {
  if (Array.isArray(value)) return value.map(withFolders)
  if (value instanceof Map) return new Map([...value].map(([key, item]) => [key, withFolders(item)]))
  if (typeof value !== 'string') return value
  return value.replace(
    /\$\{(HOME|DESKTOP|DOCUMENTS|DOWNLOADS)\}/g,
    (_whole, name: string) => `\${userHome}${FOLDERS[name]}`,
  )
}

/** The manifest's launch settings for this platform, as an ordinary entry. */
export function bundleEntry(root: Json): JsonObject {
  const server = field(root, 'server')
  const config = field(server, 'mcpConfig')
  if (config === undefined) {
    if (textField(server, 'type') !== 'uv') throw new UserError('Its manifest has no "mcp_config".')
    return new Map([['command', ['uv', 'run', '--directory', '${__dirname}', textField(server, 'entryPoint') ?? '']]])
  }
  const override = field(field(config, 'platformOverrides'), process.platform)
  const env = new Map([...asObject(field(config, 'env')), ...asObject(field(override, 'env'))])
  const entry = new Map([...asObject(config), ...asObject(override), ['env', env]])
  entry.delete('platform_overrides')
  return asObject(withFolders(entry))
}

export function bundleInputs(root: Json): Record<string, ServerInput> {
  const inputs: Record<string, ServerInput> = {}
  for (const [id, item] of asObject(field(root, 'userConfig'))) {
    const fallback = field(item, 'default')
    const lines = fallback === undefined ? undefined : [withFolders(fallback)].flat()
    inputs[id] = {
      description: textField(item, 'description', 'title'),
      secret: flagField(item, 'sensitive'),
      multiple: flagField(item, 'multiple'),
      default: lines?.map((line) => scalar(line, `The default of "${id}"`)).join('\n'),
    }
  }
  return inputs
}
