import { CircleCheck, CircleX, Info, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'

const ICONS = { info: Info, ok: CircleCheck, warn: TriangleAlert, bad: CircleX }

export type Tone = keyof typeof ICONS

export function Notice({ tone, action, children }: { tone: Tone; action?: ReactNode; children: ReactNode }): ReactNode {
  const Icon = ICONS[tone]
  return (
    <div className={`notice ${tone}`} role={tone === 'bad' ? 'alert' : 'status'}>
      <Icon />
      <div>{children}</div>
      {action}
    </div>
  )
}

/** One notice for each text. Empty texts are left out. */
export function Notices({ tone, texts = [] }: { tone: Tone; texts: ReactNode[] | undefined }): ReactNode {
  return texts.filter(Boolean).map((text, at) => (
    <Notice key={at} tone={tone}>
      {text}
    </Notice>
  ))
}

/** What a pane shows when it has nothing to show: why, and what to do next. */
export function Empty({ title, children }: { title?: string; children: ReactNode }): ReactNode {
  return (
    <div className="stack empty">
      {title && <h2>{title}</h2>}
      {children}
    </div>
  )
}
