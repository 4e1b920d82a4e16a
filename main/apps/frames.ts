import type { AppLook, AppNote, AppPage } from '@shared/apps'
import type { JsonText } from '@shared/json/text'

/** What comes from the frame in which an app runs. */
export type AppSignal =
  | { message: JsonText }
  | { note: AppNote }
  | { room: { width: number; height: number } }
  | { permission: string; request: number }
  | { isBusy: boolean }
  | { isLoaded: true }
  | { ended: string }

interface AppLayout {
  theme: AppLook['theme']
  /** With no width or height, the app takes all the room that there is. */
  width?: number
  height?: number
  hasBorder: boolean
}

export type AppCommand =
  { message: JsonText } | { layout: AppLayout } | { request: number; isAllowed: boolean } | { opensDevTools: true }

/** The browser's part in running apps. */
export interface AppFrames {
  open(page: AppPage): Promise<{ id: string; url: string; partition: string }>
  /** Waits until there is something. The frame holds back what follows until this is called again. */
  take(id: string): Promise<AppSignal[]>
  give(id: string, command: AppCommand): Promise<void>
  close(id: string): Promise<void>
}
