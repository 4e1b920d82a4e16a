import { X } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Rule } from '@shared/replay'
import { describePlace, describeRule, describeUse } from '@shared/replay-words'
import { Button, IconButton } from '../../ui/button'
import { Checkbox, Labelled } from '../../ui/inputs'
import { Page } from '../../ui/layout'
import { Notice } from '../../ui/notice'
import { editStep } from '../session/step-setting'
import { changeNotes, useSessions } from '../session/store'
import { changeRules, useReplay } from './store'

const MAX_PLACES = 50

function RuleItem({ path, rule, at }: { path: string; rule: Rule; at: number }): ReactNode {
  const uses = useReplay(({ runs }) => runs[path]?.report?.rules)
  const use = uses?.find((one) => one.rule === at + 1 && one.description === describeRule(rule))
  const places = (rule.rule === 'link' && rule.to) || []
  const removePlace = async (nth: number): Promise<void> => {
    if (rule.rule === 'link')
      await changeRules(path, { replaceRule: at, rule: { ...rule, to: places.toSpliced(nth, 1) } })
  }
  return (
    <li>
      <div className="row difference">
        <pre className="muted">{at + 1}.</pre>
        <pre className="spacer">
          {describeRule(rule)} {rule.note && <span className="muted">{rule.note}</span>}
          {use && <small className={use.matched === 0 ? 'warn' : 'muted'}>{`\nLast run: ${describeUse(use)}`}</small>}
        </pre>
        <IconButton icon={X} label={`Remove rule ${at + 1}`} onClick={() => changeRules(path, { removeRule: at })} />
      </div>
      {places.slice(0, MAX_PLACES).map((place, nth) => (
        <div key={nth} className="row difference link-place">
          <pre className="spacer">
            <span className="muted">{place.path.startsWith('$.params') ? 'sent in' : 'expected in'}</span>{' '}
            {describePlace(place)}
          </pre>
          <IconButton icon={X} label={`Do not carry it to ${describePlace(place)}`} onClick={() => removePlace(nth)} />
        </div>
      ))}
    </li>
  )
}

export function Rules({ path }: { path: string }): ReactNode {
  const stored = useSessions((sessions) => sessions.notes[path])
  const { rules = [], steps = {}, notes = '', learned, notifications = false, problem } = stored ?? {}
  if (problem !== undefined)
    return (
      <Page>
        <Notice tone="bad">{`The rules file has a mistake, so this session cannot be replayed. Correct it in your editor.\n${problem}`}</Notice>
      </Page>
    )
  return (
    <Page>
      <h2>Comparison rules</h2>
      {rules.length === 0 && (
        <p className="muted">
          None: only the protocol’s bookkeeping is ignored. Right-click a difference to make a rule, or choose Learn in
          the Replay dialog.
        </p>
      )}
      <ul aria-label="Rules" className="rule-list">
        {rules.map((rule, at) => (
          <RuleItem key={at} path={path} rule={rule} at={at} />
        ))}
      </ul>
      {learned && <p className="muted">Learn has run, so an id is followed only where a rule links it.</p>}
      <Checkbox checked={notifications} onChange={(isOn) => changeNotes(path, { notifications: isOn })}>
        Compare the server’s notifications too, from the next replay on
      </Checkbox>
      {Object.keys(steps).length > 0 && <h3>Steps</h3>}
      {Object.entries(steps).map(([number, setting]) => (
        <div key={number} className="row">
          <span className="ellipsis spacer">
            Step {number}:{' '}
            {[setting?.skip && 'skipped', setting?.arguments && `sends ${setting.arguments}`, setting?.note]
              .filter(Boolean)
              .join(' · ')}
          </span>
          <Button look="quiet" onClick={() => editStep(path, Number(number))}>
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
          onBlur={({ target }) => target.value !== notes && changeNotes(path, { notes: target.value })}
        />
      </Labelled>
    </Page>
  )
}
