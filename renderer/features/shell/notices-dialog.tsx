import type { ReactNode } from 'react'
import { NOTICE_START } from '@shared/notices'
import { call } from '../../bridge'
import { Dialog, showDialog } from '../../ui/dialog'
import { Notice } from '../../ui/notice'
import { useLoaded } from '../../ui/use-loaded'

function NoticesDialog(): ReactNode {
  const { value = '', error } = useLoaded('notices', () => call('notices.read'))
  const [opening, ...notices] = value.split(NOTICE_START)
  return (
    <Dialog title="Third-party notices" width={760}>
      {error && <Notice tone="bad">{error}</Notice>}
      <p>{opening}</p>
      <div className="stack notices">
        {notices.map((notice) => {
          const [title] = notice.split('\n', 1) as [string]
          return (
            <details key={title}>
              <summary>{title}</summary>
              <pre>{notice.slice(title.length).trim()}</pre>
            </details>
          )
        })}
      </div>
    </Dialog>
  )
}

export const showNotices = (): void => showDialog(<NoticesDialog />)
