import { join } from 'node:path'
import { commandLine } from '@shared/command-line'
import type { SessionHeader } from '@shared/frame'
import { appFolder } from './places'

function usualConfigOf(host: string | undefined): string {
  if (host === 'Claude Desktop') return commandLine([join(appFolder(), 'Claude', 'claude_desktop_config.json')])
  if (host === 'Cursor') return '~/.cursor/mcp.json'
  return host === 'VS Code' ? '.vscode/mcp.json' : '.mcp.json'
}

/** How to record the messages that a host's log leaves out. An excerpt may not name its server. */
export function tapAdvice({ host, server }: SessionHeader): string {
  const command = `wirescope tap-config ${usualConfigOf(host)} --server ${commandLine([server.name])}`
  return `To record them, put a tap in the host’s config: ${command}`
}
