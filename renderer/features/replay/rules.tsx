import { X } from 'lucide-react'
import type { ReactNode } from 'react'
import { describeRule } from '@shared/replay'
import { Button, IconButton } from '../../ui/button'
import { Labelled } from '../../ui/dialog'
import { changeNotes, useSessions } from '../sessions/store'
import { editStep } from './step-setting'
import { changeRules } from './store'

export function Rules({ path }: { path: string }): ReactNode {
  const { rules = [], steps = {}, notes = '' } = useSessions((sessions) => sessions.notes[path]) ?? {}
  return (
    <div className="scroll">
      <div className="stack server-page">
        <h2>Comparison rules</h2>
        {rules.length === 0 && (
          <p className="muted">
            None: only the protocol’s bookkeeping is ignored. Right-click a difference to make a rule, or choose Learn
            in the Replay dialog.
          </p>
        )}
        <ul aria-label="Rules">
          {rules.map((rule, at) => (
            <li key={at} className="row difference">
              <pre className="spacer">
                {describeRule(rule)} {rule.note && <span className="muted">{rule.note}</span>}
              </pre>
              <IconButton
                icon={X}
                label={`Remove rule ${at + 1}`}
                onClick={() => void changeRules(path, { removeRule: at })}
              />
            </li>
          ))}
        </ul>
        {Object.keys(steps).length > 0 && <h3>Steps</h3>}
        {Object.entries(steps).map(([number, setting]) => (
          <div key={number} className="row">
            <span className="ellipsis spacer">
              Step {number}:{' '}
              {[setting?.skip && 'skipped', setting?.arguments && `sends ${setting.arguments}`, setting?.note]
                .filter(Boolean)
                .join(' · ')}
            </span>
            <Button look="quiet" onClick={() => void editStep(path, Number(number))}>
              Edit…
            </Button>
          </div>
        ))}
        <Labelled
          label="Notes"
          hint={`All this is kept in ${path.replace(/\.jsonl$/i, '')}.wirescope.json, which you can edit and commit.`}
        >
          <textarea
            key={notes}
            className="input"
            style={{ minHeight: 56 }}
            defaultValue={notes}
            onBlur={({ target }) => target.value !== notes && void changeNotes(path, { notes: target.value })}
          />
        </Labelled>
      </div>
    </div>
  )
}
