/** The `${variable}` of a scenario in a form. */
import { Variable } from 'lucide-react'
import { type ReactNode, use } from 'react'
import { draftOf } from '@shared/form/draft'
import type { Field } from '@shared/form/field'
import { quote } from '@shared/json/text'
import { Button } from '../../ui/button'
import { Menu } from '../../ui/menu'
import { FormContext } from './parts'

export const isVariable = (text: string | undefined): boolean => /^\$\{[^{}]+\}$/.test(text ?? '')

const FRESH_VALUES = {
  uuid: 'a new UUID',
  random: 'ten letters and digits',
  'random:1..100': 'a whole number',
  now: 'the time',
  'now:date': 'today’s date',
  'now+1d': 'the time in a day',
}

const lettersOf = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '')

/** The variable that a field most likely wants: the latest of its own name, or else of a name that ends the same. */
function likelyFor({ path }: Field, variables: string[]): string | undefined {
  const key = lettersOf(path.split('.').at(-1) ?? '')
  const endsAlike = (name: string): boolean => key.endsWith(lettersOf(name)) || lettersOf(name).endsWith(key)
  return variables.findLast((name) => lettersOf(name) === key) ?? variables.findLast(endsAlike)
}

/** A variable takes the place of the field's value. In a text that has been begun, it goes at the end. */
export function VariablePicker({ field }: { field: Field }): ReactNode {
  const { apply, variables } = use(FormContext)
  if (!variables) return null
  const begun = field.control === 'string' && !field.isPreset && !isVariable(field.text) ? field.text : ''
  const itemOf = (name: string): { label: string; run: () => void } => ({
    label: `\${${name}}`,
    run: () => apply(field.set(draftOf(quote(`${begun}\${${name}}`)))),
  })
  const likely = field.sent === undefined ? likelyFor(field, variables) : undefined
  const shortcut = likely === undefined ? undefined : itemOf(likely)
  return (
    <>
      {shortcut && (
        <Button
          look="quiet"
          className="literal mono"
          aria-label={`Use ${shortcut.label} for ${field.path}`}
          onClick={shortcut.run}
        >
          {shortcut.label}
        </Button>
      )}
      <Menu
        look="dots"
        icon={Variable}
        label={`Use a variable for ${field.path}`}
        items={[
          ...variables.map(itemOf),
          'New in each run',
          ...Object.entries(FRESH_VALUES).map(([name, hint]) => ({ ...itemOf(name), hint })),
        ]}
      />
    </>
  )
}
