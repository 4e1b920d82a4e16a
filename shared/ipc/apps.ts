import type { AppLook, AppSource, AppState, DisplayMode } from '../apps'

export interface AppCalls {
  /** Reads the app's page. It starts when a webview with this address and partition is shown. */
  'apps.open'(source: AppSource, look: AppLook): { state: AppState; url: string; partition: string }
  'apps.look'(id: string, look: AppLook): void
  'apps.mode'(id: string, mode: DisplayMode): void
  /** `always` is for the rest of this run. */
  'apps.decide'(id: string, ask: number, verdict: 'yes' | 'always' | 'no'): void
  'apps.devtools'(id: string): void
  /** The app is told first, and has a second to finish. */
  'apps.close'(id: string): void
}

export interface AppEvents {
  'apps.changed': AppState
}
