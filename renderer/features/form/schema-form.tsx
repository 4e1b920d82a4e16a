import { type ReactNode, useEffect, useMemo, useRef, useState } from 'react'
import type { Draft } from '@shared/form/draft'
import { prettyJson } from '@shared/json/format'
import { keysOfPointer } from '@shared/json/pointer'
import { elements, type JsonText, member } from '@shared/json/text'
import { type Json, tryParseJson } from '@shared/json/value'
import type { SchemaProblem } from '@shared/presented'
import { call } from '../../bridge'
import { Editor } from '../../ui/editor'
import { Notice } from '../../ui/notice'
import { useLoaded } from '../../ui/use-loaded'
import { type Entry, type EntryForm, readEntry } from './entry'
import { Fields } from './field'
import { FormContext, type FormContextValue } from './parts'

export const FORM_VIEWS = ['Form', 'JSON', 'Schema'] as const

export type FormView = (typeof FORM_VIEWS)[number]

export interface Form extends EntryForm {
  schemaText: JsonText
  schema: Json
  entry: Entry
  /** Where the value breaks the schema. A missing field is held back until sending has been tried. */
  problems: SchemaProblem[]
  unchecked: string | undefined
  /** How often sending was tried while a field was unfinished. */
  blockedSends: number
  /** Sending was tried, and what is on screen does not fit the schema. */
  isRefused: boolean
  /** Resolves with the text to send, or with nothing if there are problems to show. */
  submit(anyway?: boolean): Promise<JsonText | undefined>
  /** Forgets that sending was tried, for a form that goes on to another request. */
  reset(): void
}

/** Whether the value at a pointer has a `${variable}` in it, so that only a run can tell if it fits. */
function holdsVariable(text: JsonText | undefined, pointer: string): boolean {
  let value = text
  for (const key of keysOfPointer(pointer))
    value = value?.[0] === '[' ? elements(value)[Number(key)] : member(value, key)
  return value?.includes('${') === true && (pointer !== '' || value[0] === '"')
}

export function useForm(schemaText: JsonText, entry: Entry, { hasVariables = false } = {}): Form {
  const schema = useMemo(() => tryParseJson(schemaText) ?? true, [schemaText])
  const built = useMemo(() => readEntry(entry, schema), [entry, schema])
  const [wasTried, setTried] = useState(false)
  const [blockedSends, setBlockedSends] = useState(0)
  const { text } = built
  const { value, isCurrent } = useLoaded(`${schemaText}\n${text}`, () =>
    text === undefined ? undefined : call('schema.validate', schemaText, text),
  )
  const counts = ({ pointer }: SchemaProblem): boolean => !hasVariables || !holdsVariable(text, pointer)
  const problems = (value?.problems ?? [])
    .filter(counts)
    .filter(({ isMissing, pointer }) => wasTried || (!isMissing && pointer !== ''))
  const submit = async (anyway = false): Promise<JsonText | undefined> => {
    if (text === undefined) setBlockedSends(blockedSends + 1)
    if (text === undefined || anyway) return text
    const validation = isCurrent && value ? value : await call('schema.validate', schemaText, text)
    const fits = !validation.problems.some(counts)
    setTried(!fits)
    return fits ? text : undefined
  }
  return {
    ...built,
    schemaText,
    schema,
    entry,
    problems,
    unchecked: value?.unchecked,
    blockedSends,
    isRefused: wasTried && problems.length > 0,
    submit,
    reset: () => setTried(false),
  }
}

interface SchemaFormProps extends Pick<FormContextValue, 'complete' | 'variables'> {
  form: Form
  view: FormView
  onChange: (entry: Entry) => void
  /** Shown above the fields, and scrolled with them. */
  children?: ReactNode
}

export function SchemaForm({ form, view, onChange, complete, variables, children }: SchemaFormProps): ReactNode {
  const { field, schemaText, entry, text, errors } = form
  const pane = useRef<HTMLDivElement>(null)
  // The field that blocks the call may be out of sight.
  useEffect(() => {
    if (form.blockedSends > 0) pane.current?.querySelector<HTMLElement>('[aria-invalid=true]')?.focus()
  }, [form.blockedSends])
  const setting = {
    complete,
    variables,
    apply: (draft: Draft) => onChange({ draft }),
    problems: new Map([...form.problems.map(({ pointer, message }) => [pointer, message] as const), ...errors]),
  }
  const listed = [...setting.problems].filter(([pointer]) => view === 'JSON' || form.isRefused || pointer === '')
  const summary = (listed.length > 0 || form.unchecked) && (
    <div className="form-problems">
      <Notice tone={listed.length > 0 ? 'bad' : 'info'}>
        {listed
          .slice(0, 4)
          .map(([pointer, message]) => `${pointer && `${pointer.slice(1).replaceAll('/', '.')}: `}${message}`)
          .join('\n') || form.unchecked}
        {listed.length > 4 && `\n…and ${listed.length - 4} more.`}
      </Notice>
    </div>
  )

  if (view === 'Schema') return <Editor label="Schema" text={prettyJson(schemaText)} />
  if (view === 'JSON') {
    const json = 'json' in entry ? entry.json : text && prettyJson(text)
    return (
      <>
        {json === undefined ? (
          <p className="scroll padded muted" tabIndex={0}>
            A field of the form is unfinished, so there is no request to show. Mend it there first.
          </p>
        ) : (
          <Editor
            label="Arguments as JSON"
            text={json}
            schema={schemaText}
            onChange={(typed) => onChange({ json: typed })}
          />
        )}
        {summary}
      </>
    )
  }
  return (
    <>
      <div ref={pane} className="scroll padded stack form">
        {children}
        {field === undefined ? (
          <p className="muted">The text in the JSON view is broken, so it cannot be shown as a form. Mend it there.</p>
        ) : (
          <FormContext value={setting}>
            <Fields field={field} isTyped={'draft' in entry && entry.draft?.kind === 'json'} />
          </FormContext>
        )}
        {listed.length === 0 && form.unchecked && <Notice tone="info">{form.unchecked}</Notice>}
      </div>
      {listed.length > 0 && summary}
    </>
  )
}
