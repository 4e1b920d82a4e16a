/** The hosts that Wirescope knows, and where it knows a thing about one from. */
export const HOSTS = {
  'claude-desktop': 'Claude Desktop',
  'claude-code': 'Claude Code',
  codex: 'Codex',
  'gemini-cli': 'Gemini CLI',
  cursor: 'Cursor',
  vscode: 'VS Code',
  openai: 'OpenAI API',
  anthropic: 'Anthropic API',
} as const

export type HostName = keyof typeof HOSTS

export const HOST_NAMES = Object.keys(HOSTS) as HostName[]

/** These take tools from a program, and start no server. */
export const isModelApi = (host: HostName): boolean => host === 'openai' || host === 'anthropic'

/** Where a fact about a host is known from: a run of the host, its source code, a manual, or a user's report. */
export interface LimitSource {
  version: string
  how: 'observed' | 'source' | 'documented' | 'reported'
  url: string
}

const HOW_WORDS = {
  observed: 'seen in a run',
  source: 'read in the source',
  documented: 'documented',
  reported: 'from a report',
}

export const describeSource = ({ version, how }: LimitSource): string => `${version}; ${HOW_WORDS[how]}`
