import type { ReactNode } from 'react'
import { formatBytes, formatMoment } from '@shared/format'
import type { HostLog } from '@shared/ipc/logs'
import { Button } from '../../ui/button'
import { DataTable } from '../../ui/data-table'
import { closeDialog } from '../../ui/dialog'
import { Truncated } from '../../ui/layout'

export function HostLogs({ logs, open }: { logs: HostLog[]; open: (path: string) => Promise<void> }): ReactNode {
  const follow = (path: string): void => {
    closeDialog()
    void open(path)
  }
  if (logs.length === 0) return null
  return (
    <section className="stack">
      <h3>Your hosts’ logs</h3>
      <p className="muted">A log opens as a session, and grows as its host writes. The file is only read.</p>
      <DataTable label="Hosts’ logs" heads={['Server', 'Host', 'Last written', 'Size', 'Log']}>
        {logs.map(({ host, server, path, size, writtenAt }) => (
          <tr key={path}>
            <Truncated as="td" className="wide" text={server} title={path} />
            <td>{host}</td>
            <td>{formatMoment(writtenAt)}</td>
            <td>{formatBytes(size)}</td>
            <td>
              <Button aria-label={`Follow the log of ${server} in ${host}`} onClick={() => follow(path)}>
                Follow
              </Button>
            </td>
          </tr>
        ))}
      </DataTable>
    </section>
  )
}
