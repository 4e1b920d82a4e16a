import { ClipboardPaste, FolderOpen, FolderSearch, Library, type LucideIcon, Play, Plus, Search } from 'lucide-react'
import type { ReactNode } from 'react'
import { connectExample } from '../client/store'
import { editServer } from '../config/editor'
import { findServers, pasteConfig, pickFiles } from '../import/open'
import { searchRegistry } from '../registry/registry-dialog'

export const STARTS: Array<[label: string, run: () => unknown, icon: LucideIcon, help: string]> = [
  ['Connect the example server', connectExample, Play, 'repo-analyzer comes with Wirescope.'],
  ['Find my servers', findServers, Search, 'In Claude, Cursor, VS Code, Codex and others.'],
  ['Open a config or a session', pickFiles, FolderOpen, 'Or drop it anywhere on this window.'],
  ['Open a project folder', () => pickFiles('folder'), FolderSearch, 'Its MCP configs are found for you.'],
  ['Paste a config', pasteConfig, ClipboardPaste, 'A snippet, an install link or an “mcp add” line.'],
  ['Search a registry', searchRegistry, Library, 'The official one, or your company’s.'],
  ['Add a server by hand', editServer, Plus, 'A command or a URL.'],
]

export function Welcome(): ReactNode {
  return (
    <main className="pane">
      <div className="stack empty welcome">
        <h1>Wirescope</h1>
        <p>See every byte between you and an MCP server, keep it, and play it back.</p>
        <div className="starts">
          {STARTS.map(([label, run, Icon, help]) => (
            <button key={label} type="button" className="card" onClick={() => run()}>
              <Icon className="accent" />
              <strong>{label}</strong>
              <span className="muted">{help}</span>
            </button>
          ))}
        </div>
      </div>
    </main>
  )
}
