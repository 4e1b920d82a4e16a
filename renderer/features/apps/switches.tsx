import type { ReactNode } from 'react'
import type { AppState } from '@shared/apps'
import { call } from '../../bridge'
import { bindTo } from '../../ui/fields'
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

/** What the app is told of its host. */
export function Switches({ state, children }: { state: AppState | undefined; children: ReactNode }): ReactNode {
  const look = useApps((apps) => apps.look)
  const bind = bindTo(look, (changed) => useApps.setState({ look: changed }))
  return (
    <div className="row app-switches">
      <Select aria-label="App theme" options={[['window', 'window’s theme'], 'light', 'dark']} {...bind('theme')} />
      <Select aria-label="Device" options={['desktop', 'phone']} {...bind('device')} />
      <Select aria-label="Locale" options={[...new Set([...LOCALES, look.locale])]} {...bind('locale')} />
      <Select aria-label="Time zone" options={[...new Set([...TIME_ZONES, look.timeZone])]} {...bind('timeZone')} />
      {state && (
        <Select
          aria-label="Display mode"
          value={state.mode}
          options={state.modes}
          onChange={(mode) => call('apps.mode', state.id, mode)}
        />
      )}
      <Checkbox checked={look.streamsInput} onChange={bind('streamsInput').onChange}>
        Stream the input
      </Checkbox>
      {children}
    </div>
  )
}
