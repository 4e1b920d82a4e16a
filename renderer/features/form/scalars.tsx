/** The controls of fields that hold one value. An untouched one is dashed, and says what goes out. */
import { Paperclip } from 'lucide-react'
import { type ReactNode, use, useId, useRef, useState } from 'react'
import { presetOf } from '@shared/form/draft'
import { plainText } from '@shared/form/shape'
import { formatBytes, oneLine } from '@shared/format'
import { printJson } from '@shared/json/value'
import { IconButton } from '../../ui/button'
import { Select, TextArea, TextInput } from '../../ui/inputs'
import { toast } from '../../ui/toast'
import { useLoaded } from '../../ui/use-loaded'
import { type ControlProps, FormContext } from './context'

/** Longer texts are summarised, since a text area lays all of its text out at every key. */
const LONGEST_SHOWN = 100_000
const MAX_FILE_BYTES = 128 * 1024 * 1024
const PICKERS: Partial<Record<string, [type: string, toText: (picked: string) => string]>> = {
  date: ['date', (picked) => picked],
  time: ['time', (picked) => `${picked.padEnd(8, ':00')}Z`],
  'date-time': ['datetime-local', (picked) => new Date(picked).toISOString().replace('.000', '')],
}

export function absentWords({ shape, isRequired, draft }: ControlProps): string {
  if (draft?.kind === 'null') return 'null'
  const preset = presetOf(shape)
  if (preset === undefined) return 'not sent'
  const value = oneLine(preset === '' ? '""' : plainText(preset), 60)
  if (isRequired) return shape.keywords.has('default') ? `${value} · default` : value
  return shape.keywords.has('default') ? `not sent · default ${value}` : 'not sent'
}

function useCommon(props: ControlProps): { 'aria-label': string; 'aria-invalid': boolean; className: string } {
  const { path, pointer, draft, shape, isRequired } = props
  const isPreset = isRequired && presetOf(shape) !== undefined
  const state = draft === undefined ? (isPreset ? 'preset' : 'absent') : draft.kind === 'null' ? 'null' : ''
  return {
    'aria-label': path || 'arguments',
    'aria-invalid': use(FormContext).problems.has(pointer),
    className: `mono ${state}`,
  }
}

export function StringControl(props: ControlProps<'string'>): ReactNode {
  const { shape, draft, onChange, path, depth } = props
  const common = useCommon(props)
  const { complete } = use(FormContext)
  const text = draft?.kind === 'string' ? draft.text : ''
  const set = (next: string): void => onChange({ kind: 'string', text: next })
  const placeholder = draft?.kind === 'string' ? '"" (empty)' : absentWords(props)
  const picker = PICKERS[shape.format ?? '']
  if (complete && depth === 1 && !text.includes('\n'))
    return (
      <Completing
        {...common}
        placeholder={placeholder}
        value={text}
        onChange={set}
        complete={(typed) => complete(path, typed)}
      />
    )
  return (
    <>
      {text.length > LONGEST_SHOWN ? (
        <input
          {...common}
          className="input mono"
          readOnly
          value={`${text.slice(0, 24)}… (${formatBytes(text.length)})`}
        />
      ) : (
        <TextArea {...common} placeholder={placeholder} value={text} onChange={set} />
      )}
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
      {shape.isBase64 && <FilePicker path={path} onRead={set} />}
    </>
  )
}

function Completing({
  complete,
  ...rest
}: {
  value: string
  placeholder: string
  onChange: (text: string) => void
  complete: (typed: string) => Promise<string[]>
}): ReactNode {
  const id = useId()
  const [isFocused, setFocused] = useState(false)
  const { value: offers = [] } = useLoaded(`${isFocused} ${rest.value}`, () =>
    isFocused ? complete(rest.value) : undefined,
  )
  return (
    <>
      <TextInput {...rest} list={id} onFocus={() => setFocused(true)} onBlur={() => setFocused(false)} />
      <datalist id={id}>
        {offers.map((offer, at) => (
          <option key={at} value={offer} />
        ))}
      </datalist>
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
        onChange={({ target }) => void read(target.files?.[0]).finally(() => (target.value = ''))}
      />
      <IconButton icon={Paperclip} label={`Fill ${path} from a file`} onClick={() => input.current?.click()} />
    </>
  )
}

export function NumberControl(props: ControlProps<'number'>): ReactNode {
  const { draft, onChange } = props
  return (
    <TextInput
      {...useCommon(props)}
      inputMode="decimal"
      placeholder={absentWords(props)}
      value={draft?.kind === 'number' ? draft.text : ''}
      onChange={(text) => onChange(text === '' ? undefined : { kind: 'number', text })}
    />
  )
}

export function ChoiceControl(props: ControlProps<'choice'>): ReactNode {
  const { shape, draft, onChange } = props
  const options = [
    ['', absentWords({ ...props, draft: undefined })] as const,
    ...shape.options.map(({ value, label }) => [printJson(value), label === '' ? '""' : label] as const),
    ...(shape.isNullable && !shape.options.some(({ value }) => value === null) ? [['null', 'null'] as const] : []),
  ]
  const value = draft?.kind === 'choice' ? draft.json : draft?.kind === 'null' ? 'null' : ''
  return (
    <Select
      {...useCommon(props)}
      options={options}
      value={value}
      onChange={(json) =>
        onChange(json === '' ? undefined : json === 'null' ? { kind: 'null' } : { kind: 'choice', json })
      }
    />
  )
}

export function JsonControl(props: ControlProps): ReactNode {
  const { draft, onChange } = props
  return (
    <TextArea
      {...useCommon(props)}
      data-json
      placeholder={`${absentWords(props)} · JSON`}
      value={draft?.kind === 'json' ? draft.text : ''}
      onChange={(text) => onChange(text === '' ? undefined : { kind: 'json', text })}
    />
  )
}
