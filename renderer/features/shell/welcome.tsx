import { ClipboardPaste, FolderOpen, FolderSearch, Library, type LucideIcon, Play, Plus, Search } from 'lucide-react'
import type { ReactNode } from 'react'
import { connectExample } from '../client/store'
import { editServer } from '../config/editor'
import { findServers, pasteConfig, pickFiles } from '../import/open'
import { searchRegistry } from '../registry/registry-dialog'

export const STARTS: Array<{ icon: LucideIcon; label: string; help: string; run: () => unknown }> = [
  { icon: Play, label: 'Connect the example server', help: 'repo-analyzer comes with Wirescope.', run: connectExample },
  { icon: Search, label: 'Find my servers', help: 'In Claude, Cursor, VS Code, Codex and others.', run: findServers },
  {
    icon: FolderOpen,
    label: 'Open a config or a session',
    help: 'Or drop it anywhere on this window.',
    run: () => pickFiles(),
  },
  {
    icon: FolderSearch,
    label: 'Open a project folder',
    help: 'Its MCP configs are found for you.',
    run: () => pickFiles('folder'),
  },
  {
    icon: ClipboardPaste,
    label: 'Paste a config',
    help: 'A snippet, an install link or an “mcp add” line.',
    run: pasteConfig,
  },
  { icon: Library, label: 'Search a registry', help: 'The official one, or your company’s.', run: searchRegistry },
  { icon: Plus, label: 'Add a server by hand', help: 'A command or a URL.', run: () => editServer() },
]

export function Welcome(): ReactNode {
  return (
    <main className="pane">
      <div className="stack empty welcome">
        <h1>Wirescope</h1>
        <p>See every byte between you and an MCP server, keep it, and play it back.</p>
        <div className="starts">
          {STARTS.map(({ icon: Icon, label, help, run }) => (
            <button key={label} type="button" className="card" onClick={() => run()}>
              <Icon />
              <strong>{label}</strong>
              <span className="muted">{help}</span>
            </button>
          ))}
        </div>
      </div>
    </main>
  )
}
