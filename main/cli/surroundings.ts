/** The flags that give a test a setup command, and other folders. */
import { splitAt } from '@shared/command-line'
import { UserError } from '@shared/errors'

export interface SurroundingsOptions {
  setup?: string
  mapFolder?: string[]
  yes?: boolean
}

export function foldersIn({ mapFolder }: SurroundingsOptions): Record<string, string> | undefined {
  if (mapFolder?.some((pair) => !pair.includes('='))) throw new UserError('--map-folder takes FROM=TO.')
  return mapFolder && Object.fromEntries(mapFolder.map((pair) => splitAt(pair, '=')))
}

export function surroundingsInput(options: SurroundingsOptions): {
  setup?: string
  folders?: Record<string, string>
  allowCommands?: boolean
} {
  return { setup: options.setup, folders: foldersIn(options), allowCommands: options.yes }
}
