import type { HostName } from '@shared/checks'
import { CLAUDE_DESKTOP, CURSOR, VSCODE } from './desktop-apps'
import type { Profile } from './profile'
import { CLAUDE_CODE, CODEX, GEMINI_CLI } from './terminal-agents'

/** The models' APIs start no server, and so have none. */
export const PROFILES: Partial<Record<HostName, Profile>> = {
  'claude-desktop': CLAUDE_DESKTOP,
  'claude-code': CLAUDE_CODE,
  codex: CODEX,
  'gemini-cli': GEMINI_CLI,
  cursor: CURSOR,
  vscode: VSCODE,
}
