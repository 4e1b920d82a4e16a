/** What an app is told of its surroundings. */
import type { McpUiHostContext, McpUiStyles } from '@modelcontextprotocol/ext-apps/app-bridge'
import { type AppLook, DISPLAY_MODES, type DisplayMode } from '@shared/apps'
import type { JsonText } from '@shared/json/text'

export const PHONE_WIDTH = 390
export const MOST_INLINE_HEIGHT = 4000

const VARIABLES: Partial<McpUiStyles> = {
  '--color-background-primary': 'light-dark(#ffffff, #15171b)',
  '--color-background-secondary': 'light-dark(#f5f6f8, #1b1e24)',
  '--color-background-tertiary': 'light-dark(#f1f3f5, #242830)',
  '--color-text-primary': 'light-dark(#1b1f24, #e5e8ec)',
  '--color-text-secondary': 'light-dark(#59626e, #98a1ae)',
  '--color-border-primary': 'light-dark(#c2c8d0, #414854)',
  '--color-border-secondary': 'light-dark(#dde1e6, #2b3039)',
  '--font-sans': 'system-ui, sans-serif',
  '--font-mono': 'ui-monospace, monospace',
}

export function hostContextOf(
  tool: JsonText,
  { theme, device, locale, timeZone }: AppLook,
  displayMode: DisplayMode,
  room: { width: number; height: number } | undefined,
): McpUiHostContext {
  const isPhone = device === 'phone'
  const width = isPhone ? PHONE_WIDTH : room?.width
  const height = displayMode === 'inline' || !room ? { maxHeight: MOST_INLINE_HEIGHT } : { height: room.height }
  return {
    toolInfo: { tool: JSON.parse(tool) as NonNullable<McpUiHostContext['toolInfo']>['tool'] },
    theme,
    styles: { variables: VARIABLES as McpUiStyles },
    displayMode,
    availableDisplayModes: [...DISPLAY_MODES],
    containerDimensions: { ...height, ...(width !== undefined && { width }) },
    locale,
    timeZone,
    platform: isPhone ? 'mobile' : 'desktop',
    deviceCapabilities: { touch: isPhone, hover: !isPhone },
  }
}
