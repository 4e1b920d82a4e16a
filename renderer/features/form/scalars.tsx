/** The controls of fields that hold one value. An untouched one is dashed, and says what goes out. */
import { Paperclip } from 'lucide-react'
import { type ReactNode, use, useRef } from 'react'
import { draftOf } from '@shared/form/draft'
import type { Field } from '@shared/form/field'
import { wordsFor } from '@shared/form/words'
import { formatBytes } from '@shared/format'
import { quote, stringAt } from '@shared/json/text'
import { IconButton } from '../../ui/button'
import { TextArea, TextInput } from '../../ui/inputs'
import { toast } from '../../ui/toast'
import { Completing } from './completing'
import { FormContext, stateClassOf } from './parts'
import { isVariable } from './variables'

type BoxField = Field<'string' | 'number' | 'json'>

/** Longer texts are summarised, since a text area lays all of its text out at every key. */
const LONGEST_SHOWN = 100_000
const MAX_FILE_BYTES = 128 * 1024 * 1024
const PICKERS: Partial<Record<string, [type: string, toText: (picked: string) => string]>> = {
  date: ['date', (picked) => picked],
  time: ['time', (picked) => `${picked.padEnd(8, ':00')}Z`],
  'date-time': ['datetime-local', (picked) => new Date(picked).toISOString().replace('.000', '')],
}

export function useControlProps(field: Field): { 'aria-label': string; 'aria-invalid': boolean; className: string } {
  return {
    'aria-label': field.path || 'arguments',
    'aria-invalid': use(FormContext).problems.has(field.pointer),
    className: `mono ${stateClassOf(field)}`,
  }
}

/** A default stands in the placeholder, so that typing replaces it. */
const boxOf = (field: BoxField): { value: string; placeholder: string } => ({
  value: field.isPreset ? '' : field.text,
  placeholder: wordsFor(field),
})

export function StringControl({ field }: { field: BoxField }): ReactNode {
  const { shape, path, depth } = field
  const { complete, apply } = use(FormContext)
  const set = (next: string): void => apply(field.set({ kind: 'string', text: next }))
  const common = useControlProps(field)
  const box = { ...common, ...boxOf(field), onChange: set }
  const { format = '', isBase64 = false } = shape.kind === 'string' ? shape : {}
  const picker = PICKERS[format]
  const summary = box.value.length > LONGEST_SHOWN && `${box.value.slice(0, 24)}… (${formatBytes(box.value.length)})`
  if (complete && depth === 1 && !summary) return <Completing {...box} complete={(typed) => complete(path, typed)} />
  return (
    <>
      {summary ? <input {...common} className="input mono" readOnly value={summary} /> : <TextArea {...box} />}
      {picker && (
        <input
          type={picker[0]}
          className="picker"
          aria-label={`Pick ${path}`}
          title="Pick"
          value=""
          onChange={({ target }) => target.value && set(picker[1](target.value))}
        />
      )}
      {isBase64 && <FilePicker path={path} onRead={set} />}
    </>
  )
}

function FilePicker({ path, onRead }: { path: string; onRead: (base64: string) => void }): ReactNode {
  const input = useRef<HTMLInputElement>(null)
  const read = async (file: File | undefined): Promise<void> => {
    if (file && file.size > MAX_FILE_BYTES)
      toast('bad', `${file.name} is over the limit of ${MAX_FILE_BYTES / 2 ** 20} MiB for a file in a form.`)
    else if (file) onRead(new Uint8Array(await file.arrayBuffer()).toBase64())
  }
  return (
    <>
      <input
        ref={input}
        type="file"
        hidden
        aria-label={`File for ${path}`}
        onChange={({ target }) => {
          void read(target.files?.[0])
          target.value = ''
        }}
      />
      <IconButton icon={Paperclip} label={`Fill ${path} from a file`} onClick={() => input.current?.click()} />
    </>
  )
}

export function NumberOrJsonControl({ field }: { field: BoxField }): ReactNode {
  const { apply, variables } = use(FormContext)
  const written = stringAt(field.sent)
  const variable = variables && isVariable(written) ? written : undefined
  const kind = variable && field.shape.kind === 'number' ? 'number' : field.control
  const onChange = (text: string): void => {
    if (variables && isVariable(text)) apply(field.set(draftOf(quote(text))))
    else apply(field.set(text === '' ? undefined : { kind, text }))
  }
  const box = { ...useControlProps(field), ...boxOf(field), ...(variable && { value: variable }), onChange }
  if (kind === 'number') return <TextInput {...box} inputMode="decimal" />
  return <TextArea {...box} data-json placeholder={`${box.placeholder} · JSON`} />
}
