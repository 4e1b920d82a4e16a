import { create } from 'zustand'
import { DEFAULT_TIMEOUT_SECONDS } from '@shared/server'
import type { Settings } from '@shared/settings'
import { call } from '../../bridge'

/** `settings` is undefined until they have been read. */
export const useSettings = create<{ settings?: Settings }>(() => ({}))

export async function loadSettings(): Promise<Settings> {
  const settings = await call('settings.read')
  useSettings.setState({ settings })
  return settings
}

export async function changeSettings(changes: Partial<Settings>): Promise<void> {
  useSettings.setState({ settings: await call('settings.change', changes) })
}

export const useUsualTimeout = (): number =>
  useSettings(({ settings }) => settings?.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS)

void loadSettings()
