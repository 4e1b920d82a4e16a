import { Fragment } from 'react'
import { FIELDS } from '@shared/filter/fields'
import { Dialog, showDialog } from '../../ui/dialog'
import { MODIFIER } from '../../ui/inputs'

const KEYS = [
  [`${MODIFIER} K`, 'Go to a server, tool or session, or do anything on screen'],
  [`${MODIFIER} O`, 'Open a config or a session'],
  [`${MODIFIER} ,`, 'Settings'],
  [`${MODIFIER} Enter`, 'Run the form; with Shift, even if it breaks the schema'],
  [`${MODIFIER} F`, 'Filter the traffic; in an editor, find'],
  ['↑ ↓  j k  Home End  PageUp PageDown', 'Move in a list; End follows live traffic'],
  ['Enter', 'Connect the selected server'],
  [`${MODIFIER} or Shift, and click`, 'Select several rows, for export'],
  ['Escape', 'Clear the selection, or close'],
]
const TERMS = [
  ['text  "two words"  /regex/', 'anywhere in the messages'],
  ['-term', 'rows that do not match'],
  ...[...FIELDS.values()].map(({ opening, values, help }) => [opening + (values[0] ?? 'name'), help]),
]

export function showKeys(): void {
  showDialog(
    <Dialog title="Keys and filters" width={680}>
      {[KEYS, TERMS].map((rows, at) => (
        <dl key={at} className="facts keys">
          {rows.map(([keys, meaning]) => (
            <Fragment key={keys}>
              <dt className="mono">{keys}</dt>
              <dd>{meaning}</dd>
            </Fragment>
          ))}
        </dl>
      ))}
    </Dialog>,
  )
}
