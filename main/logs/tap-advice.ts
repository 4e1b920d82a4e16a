import { join, parse } from 'node:path'
import { commandLine } from '@shared/command-line'
import type { SessionHeader } from '@shared/frame'
import { appFolder } from './places'

function usualConfigOf(host: string | undefined): string {
  if (host === 'Claude Desktop') return commandLine([join(appFolder(), 'Claude', 'claude_desktop_config.json')])
  if (host === 'Cursor') return '~/.cursor/mcp.json'
  return host === 'VS Code' ? '.vscode/mcp.json' : '.mcp.json'
}

/** How to record the messages that a host's log leaves out. Without a sure name, the command taps every server. */
export function tapAdvice({ host, server: { name } }: SessionHeader, path = ''): string {
  // An excerpt may not name its server, and Cursor logs a project's id for it, or once only four characters.
  const isGuess =
    name === 'pasted' || name === parse(path).name || (host === 'Cursor' && /^.{0,4}$|^project-\d/.test(name))
  const command = `wirescope tap-config ${usualConfigOf(host)}${isGuess ? '' : ` --server ${commandLine([name])}`}`
  return `To record them, put a tap in the host’s config: ${command}`
}
