import type { ReactNode } from 'react'
import type { AppLook, AppState } from '@shared/apps'
import { call } from '../../bridge'
import { Checkbox, Select } from '../../ui/inputs'
import { useApps } from './store'

const LOCALES = [
  'en-US',
  'en-GB',
  'ar-EG',
  'de-DE',
  'es-MX',
  'fr-FR',
  'he-IL',
  'hi-IN',
  'ja-JP',
  'ko-KR',
  'pt-BR',
  'ru-RU',
  'zh-CN',
]
const TIME_ZONES = ['UTC', ...Intl.supportedValuesOf('timeZone')]

const change = (changes: Partial<AppLook>): void => useApps.setState(({ look }) => ({ look: { ...look, ...changes } }))

/** What the app is told of its host. */
export function Switches({ state, children }: { state: AppState | undefined; children: ReactNode }): ReactNode {
  const { theme, device, locale, timeZone, streamsInput } = useApps(({ look }) => look)
  return (
    <div className="row app-switches">
      <Select
        aria-label="App theme"
        value={theme ?? 'window'}
        options={[['window', 'window’s theme'], 'light', 'dark']}
        onChange={(next) => change({ theme: next === 'window' ? undefined : next })}
      />
      <Select
        aria-label="Device"
        value={device}
        options={['desktop', 'phone']}
        onChange={(next) => change({ device: next })}
      />
      <Select
        aria-label="Locale"
        value={locale}
        options={[...new Set([...LOCALES, locale])]}
        onChange={(next) => change({ locale: next })}
      />
      <Select
        aria-label="Time zone"
        value={timeZone}
        options={[...new Set([...TIME_ZONES, timeZone])]}
        onChange={(next) => change({ timeZone: next })}
      />
      {state && (
        <Select
          aria-label="Display mode"
          value={state.mode}
          options={state.modes}
          onChange={(mode) => call('apps.mode', state.id, mode)}
        />
      )}
      <Checkbox checked={streamsInput} onChange={(isOn) => change({ streamsInput: isOn })}>
        Stream the input
      </Checkbox>
      {children}
    </div>
  )
}
