import { stat } from 'node:fs/promises'
import type { ImportSource } from '@shared/import'
import { importWithWarnings } from '../hosts/import-warnings'
import { type ConfigPlace, configsInProject, configsOnThisComputer } from './places'

/** Of files that were looked for rather than given, those that say nothing about servers are left out. */
async function importPlaces(places: ConfigPlace[]): Promise<ImportSource[]> {
  const sources: ImportSource[] = []
  for (const { host, path } of places) {
    const result = await importWithWarnings(path)
    const isSilent =
      'fault' in result
        ? !result.fault.line && !result.fault.isUnread
        : result.servers.length + result.skipped.length === 0
    if (!isSilent) sources.push({ name: path, host, result })
  }
  return sources
}

/** Reads a config file, or every config of a project folder. */
export async function importPath(path: string): Promise<ImportSource[]> {
  if (!(await stat(path).catch(() => undefined))?.isDirectory())
    return [{ name: path, result: await importWithWarnings(path) }]
  const sources = await importPlaces(await configsInProject(path))
  const message = 'This folder has no MCP config, such as .mcp.json, .vscode/mcp.json or .cursor/mcp.json.'
  return sources.length > 0 ? sources : [{ name: path, result: { fault: { message } } }]
}

export const findServers = async (): Promise<ImportSource[]> => importPlaces(await configsOnThisComputer())
