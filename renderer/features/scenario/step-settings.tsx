/** The row below a step's form: its name, its outcome, and when it runs. */
import type { ReactNode } from 'react'
import { Checkbox, Select, TextInput } from '../../ui/inputs'
import type { Action, StepFields } from './step-json'

const OUTCOME_WORDS = { ok: 'Expect success', 'tool-error': 'Expect a tool error', error: 'Expect a protocol error' }

interface StepSettingsProps {
  action: Action
  fields: StepFields
  onChange: (fields: StepFields) => void
  /** Those that the step can use. */
  variables: string[]
  /** Undefined for the first step of a new scenario, which cannot be a clean-up. */
  isFinally: boolean | undefined
  onFinally: (isFinally: boolean) => void
}

export function StepSettings({
  action,
  fields,
  onChange,
  variables,
  isFinally,
  onFinally,
}: StepSettingsProps): ReactNode {
  const { title, outcome, each, isSkipped } = fields
  const outcomes = new Map(Object.entries(OUTCOME_WORDS))
  if (outcome && !outcomes.has(outcome)) outcomes.set(outcome, `Expect ${outcome}`)
  const lists = [...new Set([...variables.map((name) => `\${${name}}`), ...(each ? [each] : [])])]
  return (
    <div className="bar wrap footer step-settings">
      <TextInput
        aria-label="Step name"
        placeholder="Step name (optional)"
        value={title}
        onChange={(typed) => onChange({ ...fields, title: typed })}
      />
      {outcome !== undefined && action !== 'ask' && (
        <Select
          className="fit"
          aria-label="Outcome"
          value={outcome}
          options={[...outcomes]}
          onChange={(chosen) => onChange({ ...fields, outcome: chosen })}
        />
      )}
      {each !== undefined && lists.length > 0 && (
        <Select
          className="fit"
          aria-label="How often"
          value={each}
          options={[['', 'Run once'], ...lists.map((list) => [list, `For each item of ${list}`] as const)]}
          onChange={(chosen) => onChange({ ...fields, each: chosen })}
        />
      )}
      {isFinally !== undefined && (
        <Checkbox checked={isFinally} onChange={onFinally}>
          <span title="It goes under “finally”, and so runs at the end, also after a failure">Clean-up</span>
        </Checkbox>
      )}
      <Checkbox checked={isSkipped} onChange={(isChecked) => onChange({ ...fields, isSkipped: isChecked })}>
        Skip
      </Checkbox>
    </div>
  )
}
