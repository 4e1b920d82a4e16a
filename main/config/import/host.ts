/** The hosts whose habits change what an entry means. */
import { basename } from 'node:path'
import { asObject, type Json } from '@shared/json/value'
import { field } from './fields'

export type Host = 'claude-code' | 'claude-desktop' | 'cline' | 'codex' | 'gemini' | 'goose' | 'roo' | undefined

export function hostOf(root: Json, path = ''): Host {
  if (asObject(root).has('mcp_servers') || /\.toml$/i.test(path)) return 'codex'
  const file = basename(path).toLowerCase()
  if (file === 'claude_desktop_config.json') return 'claude-desktop'
  const entries = [...asObject(field(root, 'mcpServers')).values()]
  const anyHas = (...keys: string[]): boolean => entries.some((entry) => field(entry, ...keys) !== undefined)
  if (file === 'cline_mcp_settings.json' || anyHas('autoApprove')) return 'cline'
  const isGemini =
    (file === 'settings.json' && entries.length > 0) || anyHas('httpUrl', 'trust', 'includeTools', 'excludeTools')
  if (isGemini) return 'gemini'
  if (file === '.mcp.json' || file === '.claude.json') return 'claude-code'
  if (file === 'mcp_settings.json' || /[\\/]\.roo[\\/]/.test(path) || anyHas('alwaysAllow')) return 'roo'
  return asObject(field(root, 'extensions')).size > 0 ? 'goose' : undefined
}
