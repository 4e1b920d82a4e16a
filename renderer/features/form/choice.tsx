/** The control of a field with a list of values. A long list gets a box that narrows it. */
import { type ReactNode, use, useMemo, useState } from 'react'
import { ABSENT, draftOf } from '@shared/form/draft'
import type { Field } from '@shared/form/field'
import { briefly, wordsFor } from '@shared/form/words'
import { formatNumber } from '@shared/format'
import { printJson, tryParseJson } from '@shared/json/value'
import { Select, TextInput } from '../../ui/inputs'
import { FormContext } from './context'
import { useCommon } from './scalars'

/** The option that stands for what is sent, when none of the schema's does. It is no JSON, as theirs are. */
const CURRENT = 'current'
/** The browser lays out every option of a list, seen or not. */
const MOST_OPTIONS = 500

/** By JSON text. */
function labelsOf(shape: Field['shape']): Map<string, string> {
  const listed = new Map<string, string>()
  for (const { value, label } of shape.kind === 'choice' ? shape.options : []) listed.set(printJson(value), label)
  return shape.isNullable ? listed.set('null', 'null') : listed
}

export function ChoiceControl({ field }: { field: Field<'choice'> }): ReactNode {
  const { apply } = use(FormContext)
  const common = useCommon(field)
  const { shape, sent, need, isPreset } = field
  const listed = useMemo(() => labelsOf(shape), [shape])
  const [query, setQuery] = useState('')
  const spelt = sent === undefined ? '' : printJson(tryParseJson(sent) ?? null)
  const isDefault = isPreset && shape.keywords.has('default')
  const value = sent === undefined ? '' : listed.has(spelt) && !isDefault && !field.error ? spelt : CURRENT
  const shown = new Map<string, string>()
  const wanted = query.toLowerCase()
  for (const [json, label] of listed)
    if (label.toLowerCase().includes(wanted) && shown.set(json, label).size >= MOST_OPTIONS) break
  if (value === spelt && listed.has(value)) shown.set(value, listed.get(value) ?? '')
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
  if (listed.size <= MOST_OPTIONS) return select
  return (
    <div className="stack long-choice">
      <TextInput
        type="search"
        aria-label={`Find among the values of ${common['aria-label']}`}
        placeholder={`Find among ${formatNumber(listed.size)}`}
        title={`The list shows the first ${MOST_OPTIONS} that match.`}
        value={query}
        onChange={setQuery}
      />
      {select}
    </div>
  )
}
