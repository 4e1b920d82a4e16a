/** The control of a field with a list of values. A long list gets a box that narrows it. */
import { type ReactNode, use, useMemo, useState } from 'react'
import { ABSENT, draftOf } from '@shared/form/draft'
import type { Field } from '@shared/form/field'
import { briefly, wordsFor } from '@shared/form/words'
import { formatNumber } from '@shared/format'
import { printJson, tryParseJson } from '@shared/json/value'
import { Select, TextInput } from '../../ui/inputs'
import { FormContext } from './parts'
import { useControlProps } from './scalars'

/** The option for a sent value that the schema does not list. It is not JSON, so it differs from all the others. */
const CURRENT = 'current'
/** The browser lays out every option of a list, seen or not. */
const MAX_OPTIONS = 500

/** The label of each option, by the JSON text of its value. */
function labelsOf(shape: Field['shape']): Map<string, string> {
  const listed = new Map<string, string>()
  for (const { value, label } of shape.kind === 'choice' ? shape.options : []) listed.set(printJson(value), label)
  return shape.isNullable ? listed.set('null', 'null') : listed
}

export function ChoiceControl({ field }: { field: Field<'choice'> }): ReactNode {
  const { apply } = use(FormContext)
  const common = useControlProps(field)
  const { shape, sent, need, isPreset } = field
  const listed = useMemo(() => labelsOf(shape), [shape])
  const [query, setQuery] = useState('')
  const sentJson = sent === undefined ? '' : printJson(tryParseJson(sent) ?? null)
  const isDefault = isPreset && shape.keywords.has('default')
  const isListed = listed.has(sentJson) && !isDefault && !field.error
  const value = sent === undefined || isListed ? sentJson : CURRENT
  const shown = new Map<string, string>()
  const wanted = query.toLowerCase()
  for (const [json, label] of listed) {
    if (label.toLowerCase().includes(wanted)) shown.set(json, label)
    if (shown.size >= MAX_OPTIONS) break
  }
  if (value === sentJson && listed.has(value)) shown.set(value, listed.get(value) ?? '')
  // Beside 1 or true, the texts "1" and "true" need their quotes.
  const labels = Map.groupBy(shown.values(), String)
  const options = [
    (need !== 'always' || sent === undefined) && (['', wordsFor({ ...field, sent: undefined })] as const),
    value === CURRENT &&
      ([CURRENT, isDefault || sent === 'null' ? wordsFor(field) : `${briefly(sent ?? '')} · not in the list`] as const),
    ...Array.from(
      shown,
      ([json, label]) => [json, label === '' || labels.get(label)?.length !== 1 ? json : label] as const,
    ),
  ]
  const select = (
    <Select
      {...common}
      options={options.filter((option) => option !== false)}
      value={value}
      onChange={(json) => json !== CURRENT && apply(field.set(json === '' ? ABSENT : draftOf(json)))}
    />
  )
  if (listed.size <= MAX_OPTIONS) return select
  return (
    <div className="stack gap-4 spacer">
      <TextInput
        type="search"
        aria-label={`Find among the values of ${common['aria-label']}`}
        placeholder={`Find among ${formatNumber(listed.size)}`}
        title={`The list shows the first ${MAX_OPTIONS} that match.`}
        value={query}
        onChange={setQuery}
      />
      {select}
    </div>
  )
}
