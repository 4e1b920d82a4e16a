/** Where hosts keep their configs. */
import { stat } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { appFolder, claudeFolders, pathsIn } from '../../logs/places'
import { expandHome, loginEnvironment } from '../../transport/launch'

export interface ConfigPlace {
  host: string
  path: string
}

/** By host, paths below a folder. A last part of `*` stands for every JSON or YAML file there. */
type Places = Record<string, string[]>

const IN_A_PROJECT: Places = {
  'Claude Code': ['.mcp.json'],
  Cursor: ['.cursor/mcp.json'],
  'VS Code': ['.vscode/mcp.json', '.vscode/settings.json', '.devcontainer/devcontainer.json', '.devcontainer.json'],
  Devin: ['.devin/mcp_config.json', '.devin/mcp_config.local.json', '.devin/config.json', '.devin/config.local.json'],
  'Roo Code': ['.roo/mcp.json'],
  Zed: ['.zed/settings.json'],
  'Gemini CLI': ['.gemini/settings.json'],
  Codex: ['.codex/config.toml'],
  Continue: ['.continue/mcpServers/*'],
  opencode: ['opencode.json', 'opencode.jsonc'],
  Project: ['mcp.json', 'claude_desktop_config.json', 'server.json', 'manifest.json'],
}

async function inHomeFolder(): Promise<Places> {
  // A desktop starts the app without the variables that the user's shell sets.
  const env = await loginEnvironment()
  /** A host that is started without the variable still reads its usual place. */
  const moved = (folder: string | undefined, path: string): string[] => (folder ? [join(expandHome(folder), path)] : [])
  const home = (path: string): string => join(homedir(), path)
  const config = (path: string): string => join(env.XDG_CONFIG_HOME || home('.config'), path)
  const app = (path: string): string => join(appFolder(env), path)
  const editors = ['Code', 'Code - Insiders', 'VSCodium', 'Cursor', 'Windsurf', 'Devin'].map((name) =>
    app(`${name}/User`),
  )
  const inEditors = (path: string): string[] => editors.map((folder) => join(folder, path))
  return {
    'Claude Desktop': (await claudeFolders(env)).map((folder) => join(folder, 'claude_desktop_config.json')),
    'Claude Code': [...moved(env.CLAUDE_CONFIG_DIR, '.claude.json'), home('.claude.json')],
    Cursor: [home('.cursor/mcp.json')],
    'VS Code': [
      ...inEditors('mcp.json'),
      ...inEditors('settings.json'),
      ...moved(env.COPILOT_HOME, 'mcp-config.json'),
      home('.copilot/mcp-config.json'),
    ],
    Windsurf: [home('.codeium/windsurf/mcp_config.json'), home('.codeium/mcp_config.json')],
    Devin: [config('devin'), app('devin')].flatMap((folder) =>
      ['mcp_config.json', 'config.json'].map((name) => join(folder, name)),
    ),
    Cline: [
      ...inEditors('globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json'),
      home('.cline/data/settings/cline_mcp_settings.json'),
    ],
    'Roo Code': inEditors('globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json'),
    Zed: [config('zed/settings.json'), app('Zed/settings.json')],
    'Gemini CLI': [...moved(env.GEMINI_CLI_HOME, '.gemini/settings.json'), home('.gemini/settings.json')],
    Codex: [...moved(env.CODEX_HOME, 'config.toml'), home('.codex/config.toml')],
    Continue: [home('.continue/config.yaml'), home('.continue/mcpServers/*')],
    Goose: [config('goose/config.yaml'), app('Block/goose/config/config.yaml')],
    opencode: [...moved(env.OPENCODE_CONFIG, '.'), config('opencode/opencode.json'), config('opencode/opencode.jsonc')],
  }
}

async function existing(places: Places, base?: string): Promise<ConfigPlace[]> {
  const found: ConfigPlace[] = []
  for (const [host, patterns] of Object.entries(places)) {
    for (const pattern of patterns.map((path) => (base === undefined ? path : join(base, path)))) {
      const paths = pattern.endsWith('*') ? await pathsIn(pattern.slice(0, -1), /\.(?:jsonc?|ya?ml)$/i) : [pattern]
      for (const path of paths.filter((other) => !found.some((place) => place.path === other)))
        if ((await stat(path).catch(() => undefined))?.isFile()) found.push({ host, path })
    }
  }
  return found
}

export const configsOnThisComputer = async (): Promise<ConfigPlace[]> => existing(await inHomeFolder())

export const configsInProject = (folder: string): Promise<ConfigPlace[]> => existing(IN_A_PROJECT, folder)

/** The host that keeps its config at this path, if one does. */
export async function hostNamedBy(path: string): Promise<string | undefined> {
  const isAt = (place: string): boolean => path === place || path.endsWith(join('/', place))
  const places = [...Object.entries(await inHomeFolder()), ...Object.entries(IN_A_PROJECT)]
  return places.find(([host, paths]) => host !== 'Project' && paths.some(isAt))?.[0]
}
