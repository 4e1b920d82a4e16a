/** The MCP registry's `server.json` describes packages and leaves the command to the client. */
import { UserError } from '@shared/errors'
import type { Reading } from '@shared/import'
import { asArray, asObject, type Json } from '@shared/json/value'
import type { ServerInput } from '@shared/server'
import type { Readings } from './entry'
import { field, flagField, textField, type Warn } from './fields'

export const isRegistryFile = (root: Json): boolean =>
  typeof field(root, 'name') === 'string' && ['packages', 'remotes'].some((key) => Array.isArray(field(root, key)))

type Inputs = Record<string, ServerInput>

/** Each way to run the server is a reading. `inputs` is given what has to be asked of the user. */
export function readRegistry(root: Json, inputs: Inputs, warn: Warn): Readings {
  const name = textField(root, 'name') ?? ''
  const readings = asArray(field(root, 'remotes')).map((remote): Reading => {
    const url = fillSlots(textField(remote, 'url') ?? '', remote, inputs)
    const transport = textField(remote, 'type', 'transportType') === 'sse' ? 'sse' : 'http'
    const headers = namedValues(field(remote, 'headers'), inputs)
    return { label: `Connect to ${url}`, server: { name, transport, url, headers } }
  })
  for (const entry of asArray(field(root, 'packages'))) {
    const kind = textField(entry, 'registryType', 'registryName') ?? 'unknown'
    const transport = textField(field(entry, 'transport'), 'type') ?? 'stdio'
    const env = namedValues(field(entry, 'environmentVariables'), inputs)
    const [command, ...args] = transport === 'stdio' ? launchLine(kind, entry, Object.keys(env), inputs) : []
    if (command)
      readings.push({ label: `Run the ${kind} package`, server: { name, transport: 'stdio', command, args, env } })
    else if (transport === 'stdio') warn(`Its ${kind} package has to be installed first, so it is not offered.`)
    else warn(`Its ${kind} package serves ${transport}: start it yourself, and add its URL.`)
  }
  if (readings.length === 0) throw new UserError('It lists no address, and no package that can be run over stdio.')
  return readings as Readings
}

function launchLine(kind: string, entry: Json, envNames: string[], inputs: Inputs): string[] {
  const id = textField(entry, 'identifier', 'name') ?? ''
  const version = textField(entry, 'version')
  const versioned = (joint: string): string => (version && version !== 'latest' ? id + joint + version : id)
  const runtime = argumentWords(field(entry, 'runtimeArguments'), inputs)
  const own = argumentWords(field(entry, 'packageArguments'), inputs)
  const hint = textField(entry, 'runtimeHint')
  const unlessGiven = (...flags: string[]): string[] =>
    flags.some((flag) => runtime.includes(flag)) ? [] : flags.slice(0, 1)
  switch (kind) {
    case 'npm': {
      const runner = hint ?? 'npx'
      return [runner, ...(runner === 'npx' ? unlessGiven('-y', '--yes') : []), ...runtime, versioned('@'), ...own]
    }
    case 'pypi':
      return [hint ?? 'uvx', ...runtime, versioned('=='), ...own]
    case 'nuget':
      return [hint ?? 'dnx', ...runtime, versioned('@'), '--yes', ...(own.length > 0 ? ['--', ...own] : [])]
    case 'oci':
    case 'docker': {
      const flags = [...unlessGiven('-i'), ...unlessGiven('--rm'), ...runtime.filter((word) => word !== 'run')]
      const image = /[:@][^/]*$/.test(id) ? id : versioned(':')
      return [hint ?? 'docker', 'run', ...flags, ...envNames.flatMap((name) => ['-e', name]), image, ...own]
    }
    default:
      return []
  }
}

function ask(id: string, item: Json, inputs: Inputs): string {
  const safeId = id.replace(/^-+|[{}]/g, '')
  const secret = flagField(item, 'isSecret')
  inputs[safeId] = { description: textField(item, 'description'), secret, default: textField(item, 'default') }
  return `\${input:${safeId}}`
}

function fillSlots(text: string, item: Json, inputs: Inputs): string {
  const variables = asObject(field(item, 'variables'))
  return text.replace(/(?<!\$)\{([\w.-]+)\}/g, (_slot, id: string) => {
    const described = variables.get(id) ?? item
    return (variables.has(id) ? textField(described, 'value') : undefined) ?? ask(id, described, inputs)
  })
}

/** Undefined for an optional item with nothing to say. */
function valueOf(item: Json, id: string, inputs: Inputs): string | undefined {
  const value = textField(item, 'value', 'default')
  if (value !== undefined) return fillSlots(value, item, inputs)
  return flagField(item, 'isRequired') || flagField(item, 'isSecret') ? ask(id, item, inputs) : undefined
}

function namedValues(list: Json | undefined, inputs: Inputs): Record<string, string> {
  const values: Record<string, string> = {}
  for (const item of asArray(list)) {
    const name = textField(item, 'name') ?? ''
    const value = valueOf(item, name, inputs)
    if (value !== undefined) values[name] = value
  }
  return values
}

function argumentWords(list: Json | undefined, inputs: Inputs): string[] {
  return asArray(list).flatMap((item, at) => {
    const name = textField(item, 'type') === 'named' ? textField(item, 'name') : undefined
    const value = valueOf(item, name ?? textField(item, 'valueHint') ?? `argument ${at + 1}`, inputs)
    if (value !== undefined) return name === undefined ? [value] : [name, value]
    const isBareFlag = name !== undefined && field(item, 'format', 'valueHint', 'choices', 'isRequired') === undefined
    return isBareFlag ? [name] : []
  })
}
