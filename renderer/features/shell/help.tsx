import type { ReactNode } from 'react'
import { FIELDS } from '@shared/filter/fields'
import { NOTICE_START } from '@shared/notices'
import { call } from '../../bridge'
import { Dialog, showDialog } from '../../ui/dialog'
import { type Fact, Facts } from '../../ui/facts'
import { MODIFIER } from '../../ui/inputs'
import { Notice } from '../../ui/notice'
import { useLoaded } from '../../ui/use-loaded'

const KEYS: Fact[] = [
  [`${MODIFIER} K`, 'Go to a server, tool or session, or do anything on screen'],
  [`${MODIFIER} O`, 'Open a config or a session'],
  [`${MODIFIER} ,`, 'Settings'],
  [`${MODIFIER} Enter`, 'Run the form; with Shift, even if it breaks the schema'],
  [`${MODIFIER} F`, 'Filter the traffic; in an editor, find'],
  ['↑ ↓  j k  Home End  PageUp PageDown', 'Move in a list; End follows live traffic'],
  ['Enter', 'Connect the selected server'],
  [`${MODIFIER} or Shift, and click`, 'Select several rows, for export or for a scenario'],
  ['A, Enter, Delete', 'In a scenario’s steps: add, edit, delete'],
  [`Alt ↑ ↓, ${MODIFIER} Z`, 'In a scenario’s steps: move a step, undo'],
  ['Escape', 'Clear the selection, or close'],
]
const TERMS: Fact[] = [
  ['text  "two words"  /regex/', 'anywhere in the messages'],
  ['-term', 'rows that do not match'],
  ...Array.from(FIELDS.values(), ({ opening, values, help }): Fact => [opening + (values[0] ?? 'name'), help]),
]

export function showKeys(): void {
  showDialog(
    <Dialog title="Keys and filters" width={680}>
      <Facts className="keys" rows={KEYS} />
      <Facts className="keys" rows={TERMS} />
    </Dialog>,
  )
}

function NoticesDialog(): ReactNode {
  const { value = '', error } = useLoaded('notices', () => call('notices.read'))
  const [opening, ...notices] = value.split(NOTICE_START)
  return (
    <Dialog title="Third-party notices" width={760}>
      {error && <Notice tone="bad">{error}</Notice>}
      <p>{opening}</p>
      <div className="stack gap-4 notices">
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
