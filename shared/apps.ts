/** MCP Apps: the page that a tool brings with it, and what that page may do. */
import { elements, type JsonText, member, stringAt } from './json/text'

export const UI_EXTENSION = 'io.modelcontextprotocol/ui'
export const APP_MIME_TYPE = 'text/html;profile=mcp-app'
/** This prefixes the method of every row that is about an app. */
export const APP_ROWS = 'app/'

export const appUriOf = (tool: JsonText | undefined): string | undefined =>
  stringAt(tool, '_meta', 'ui', 'resourceUri') ?? stringAt(tool, '_meta', 'ui/resourceUri')

export function isVisibleTo(who: 'model' | 'app', tool: JsonText): boolean {
  const visibility = tool.includes('visibility') ? member(tool, '_meta', 'ui', 'visibility') : undefined
  return visibility?.[0] !== '[' || elements(visibility).some((entry) => stringAt(entry) === who)
}

export const CSP_LISTS = ['connectDomains', 'resourceDomains', 'frameDomains', 'baseUriDomains'] as const

export type Csp = Record<(typeof CSP_LISTS)[number], string[]>

export interface AppPage {
  html: string
  csp: Csp
  /** This becomes the `allow` attribute of a frame. */
  allow: string
}

export const APP_NOTES = [
  'started',
  'console',
  'error',
  'blocked',
  'invalid',
  'refused',
  'silent',
  'withheld',
  'stopped',
] as const

/** What happened to an app, other than a message. */
export interface AppNote {
  kind: (typeof APP_NOTES)[number]
  message: string
  /** The CSP entry that would allow a blocked request. */
  entry?: string
}

export const isTrouble = ({ kind }: AppNote): boolean => !['started', 'console', 'withheld', 'stopped'].includes(kind)

export const describeAppNote = ({ message, entry }: AppNote): string =>
  entry ? `${message} To allow it, add ${entry} to _meta.ui.csp of the resource.` : message

export const DISPLAY_MODES = ['inline', 'fullscreen', 'pip'] as const

export type DisplayMode = (typeof DISPLAY_MODES)[number]

/** What the switches above an app are set to. */
export interface AppLook {
  theme: 'light' | 'dark'
  device: 'desktop' | 'phone'
  locale: string
  timeZone: string
  /** The arguments arrive piece by piece, as from a model. */
  streamsInput: boolean
}

/** The latest call of a live tool, or a step of a saved session. */
export type AppSource = { serverId: string; tool: string } | { session: string; step: number }

export interface AppAsk {
  id: number
  kind: 'message' | 'context' | 'link' | 'download' | 'permission'
  text: string
}

export interface AppState {
  id: string
  phase: 'loading' | 'running' | 'busy' | 'stopped'
  problem?: string
  warning?: string
  mode: DisplayMode
  modes: DisplayMode[]
  asks: AppAsk[]
  /** What a model would be given. */
  model: { result?: string; context?: string; messages: string[] }
  /** These are the latest notes. A live session has them all. */
  notes: AppNote[]
  csp: Csp
}
