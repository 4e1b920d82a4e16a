/** Finds the servers in a parsed config. File names do not identify a host, so the shape decides. */
import { homedir } from 'node:os'
import { dirname } from 'node:path'
import { UserError } from '@shared/errors'
import type { Imported } from '@shared/import'
import { asArray, asObject, asString, isJsonObject, type Json } from '@shared/json/value'
import type { ServerInput } from '@shared/server'
import { bundleEntry, bundleInputs, isBundleManifest } from './bundle'
import { looksLikeEntry, readEntry, type Readings } from './entry'
import { field, flagField, textField, type Warn } from './fields'
import { hostOf } from './host'
import { toolsSwitchedOff } from './limits'
import { isRegistryFile, readRegistry } from './registry'
import { review, type Setting } from './review'

/** In other files, a setting beside the servers may have a command too. */
const ONLY_FOR_SERVERS = /(?:(?:^|[\\/.])mcp(?:_config)?|claude_desktop_config)\.json$/i

interface Group {
  entries: Json | undefined
  /** The object that holds the entries, and may hold their inputs and off switches. */
  holder: Json | undefined
  workspaceFolder?: string
}

/** Adds to `found`. Returns false if nothing in the document is about MCP servers. */
export function readDocument(
  root: Json,
  path: string | undefined,
  found: Imported,
  host = hostOf(root, path),
): boolean {
  const base: Setting = { host, path, workspaceFolder: path && workspaceOf(path) }
  const add = (name: string, setting: Setting, read: (warn: Warn) => Readings): void => {
    const warnings: string[] = []
    try {
      const readings = read((message) => warnings.push(message))
      found.servers.push(review(readings, setting, warnings))
    } catch (error) {
      if (!(error instanceof UserError)) throw error
      found.skipped.push({ name: name || 'unnamed', reason: [error.message, ...warnings].join(' ') })
    }
  }

  const rootName = asString(field(root, 'name')) ?? ''
  if (isBundleManifest(root)) {
    const setting = { ...base, inputs: bundleInputs(root), workspaceFolder: path && dirname(path) }
    add(rootName, setting, (warn) => readEntry(rootName, bundleEntry(root), undefined, warn))
    return true
  }
  const groups = groupsIn(root)
  const wrapped = field(root, 'server') ?? root
  if (groups.length === 0 && isRegistryFile(wrapped)) {
    const inputs = {}
    add(textField(wrapped, 'name') ?? '', { ...base, inputs }, (warn) => readRegistry(wrapped, inputs, warn))
    return true
  }
  if (groups.length === 0) groups.push(...looseGroups(root))
  else if (ONLY_FOR_SERVERS.test(path ?? '')) {
    for (const [name, value] of asObject(root))
      if (looksLikeEntry(value) && !groups.some(({ entries }) => entries === value))
        found.skipped.push({
          name,
          reason: 'It stands outside the section of servers, so no host reads it. Move it inside.',
        })
  }

  for (const { entries, holder, workspaceFolder = base.workspaceFolder } of groups) {
    const setting = { ...base, workspaceFolder, inputs: inputsOf(holder) }
    const isOff = offSwitch(holder)
    for (const [name, entry] of namedEntries(entries)) {
      const switched = isOff(name) && isJsonObject(entry) ? new Map([...entry, ['disabled', true]]) : entry
      add(name, setting, (warn) =>
        readEntry(name, switched, base.host, warn, entry === root ? [] : toolsSwitchedOff(root, name)),
      )
    }
  }
  return groups.length > 0
}

function namedEntries(entries: Json | undefined): Array<[string, Json]> {
  if (!Array.isArray(entries)) return [...asObject(entries)]
  return entries.map((entry) => [asString(field(entry, 'name', 'uses')) ?? '', entry])
}

/** Each entry of a config as it is written, with the project that it stands under, if any. */
export function entriesIn(root: Json): Array<{ name: string; json: Json; workspaceFolder?: string }> {
  const groups = groupsIn(root)
  return (groups.length > 0 ? groups : looseGroups(root)).flatMap(({ entries, workspaceFolder }) =>
    namedEntries(entries).map(([name, json]) => ({ name, json, workspaceFolder })),
  )
}

const holdsEntries = (value: Json | undefined): boolean => [...asObject(value).values()].some(looksLikeEntry)

function groupsIn(root: Json): Group[] {
  const mcp = field(root, 'mcp')
  const container = field(field(field(root, 'customizations'), 'vscode'), 'mcp')
  const extensions = field(root, 'extensions')
  const isGoose = [...asObject(extensions).values()].some((entry) => field(entry, 'type', 'cmd', 'uri') !== undefined)
  const groups: Group[] = [
    ...['mcpServers', 'servers', 'contextServers', 'mcp.servers'].map((key) => ({
      entries: field(root, key),
      holder: root,
    })),
    ...[mcp, container, field(field(root, 'settings'), 'mcp')].map((holder) => ({
      entries: looksLikeEntry(field(holder, 'servers')) ? undefined : field(holder, 'servers'),
      holder,
    })),
    { entries: holdsEntries(mcp) ? mcp : undefined, holder: root },
    { entries: isGoose ? extensions : undefined, holder: root },
    ...[...asObject(field(root, 'projects'))].map(([workspaceFolder, holder]) => ({
      entries: field(holder, 'mcpServers'),
      holder,
      workspaceFolder,
    })),
  ]
  return groups.filter(({ entries }) => isJsonObject(entries) || Array.isArray(entries))
}

/** One bare server, a list of them, or names and servers with nothing around them. */
function looseGroups(root: Json): Group[] {
  if (looksLikeEntry(root)) return [{ entries: [root], holder: root }]
  return holdsEntries(root) || asArray(root).some(looksLikeEntry) ? [{ entries: root, holder: undefined }] : []
}

function inputsOf(holder: Json | undefined): Record<string, ServerInput> {
  const inputs: Record<string, ServerInput> = {}
  for (const input of asArray(field(holder, 'inputs'))) {
    const text = (key: string): string | undefined => asString(field(input, key))
    inputs[text('id') ?? ''] = {
      description: text('description'),
      secret: flagField(input, 'password'),
      default: text('default'),
    }
  }
  return inputs
}

/** Claude Code and Gemini CLI switch servers off by lists of names. */
function offSwitch(holder: Json | undefined): (name: string) => boolean {
  const options = field(holder, 'mcp')
  const listed = ['disabledMcpServers', 'disabledMcpjsonServers'].flatMap((key) => asArray(field(holder, key)))
  const off = new Set([...listed, ...asArray(field(options, 'excluded'))])
  const allowed = field(options, 'allowed')
  return (name) => off.has(name) || (Array.isArray(allowed) && !allowed.includes(name))
}

/** The project that a config belongs to, when its place says so. */
function workspaceOf(path: string): string | undefined {
  const folder =
    /^(.+?)[\\/](?:\.(?:vscode|cursor|roo|zed|gemini|codex|continue|devcontainer|devin)[\\/].+|\.mcp\.json|opencode\.jsonc?)$/i.exec(
      path,
    )?.[1]
  // The same names in the home folder are the user's own settings, for no one project.
  return folder === homedir() || folder === process.env.GEMINI_CLI_HOME ? undefined : folder
}
