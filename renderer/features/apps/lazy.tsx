import { lazy, type ReactNode, Suspense } from 'react'
import type { AppViewProps } from './app-view'

const Loaded = lazy(() => import('./app-view'))

export const AppView = (props: AppViewProps): ReactNode => (
  <Suspense>
    <Loaded key={JSON.stringify(props.source)} {...props} />
  </Suspense>
)
