/** Draws a field and the fields nested in it. All logic is in the form model, in shared/form. */
import { Eraser, Plus, X } from 'lucide-react'
import { type ReactNode, use } from 'react'
import { constraintsOf } from '@shared/form/constraints'
import { ABSENT, type Draft, draftOf, EMPTY_OBJECT } from '@shared/form/draft'
import type { Field } from '@shared/form/field'
import { blankOf } from '@shared/form/read'
import { presetOf } from '@shared/form/shape'
import { wordsFor } from '@shared/form/words'
import { stringAt } from '@shared/json/text'
import { asString } from '@shared/json/value'
import { Button, IconButton } from '../../ui/button'
import { Select, TextInput } from '../../ui/inputs'
import { ChoiceControl } from './choice'
import { type Extras, FieldLayout, FormContext, State, stateClassOf, useShowMore } from './parts'
import { NumberOrJsonControl, StringControl } from './scalars'
import { isVariable, VariablePicker } from './variables'

const EMPTY_VALUES: Partial<Record<Field['control'], string>> = { string: '""', list: '[]' }

interface RowProps {
  field: Field
  label: ReactNode
  /** For an item of a list or a map, which is removed rather than left out. */
  remove?: () => Draft
  warning?: string
}

function Row({ field, label, remove, warning }: RowProps): ReactNode {
  const { problems, apply, variables } = use(FormContext)
  const { shape, path, pointer, need, sent } = field
  const title = asString(shape.keywords.get('title'))
  const hint = [
    asString(shape.keywords.get('description'))?.slice(0, 1000) ?? title,
    shape.kind === 'json' && shape.problem,
  ]
    .filter(Boolean)
    .join(' ')
  const constraints = constraintsOf(shape)
  const isMisfit = field.control === 'json' && field.isMisfit
  const caution =
    warning ??
    (isMisfit &&
      !problems.has(pointer) &&
      !(variables && isVariable(stringAt(sent))) &&
      'The schema asks for another kind of value. This is sent as it stands.')
  const canClear = need === 'always' ? sent === 'null' || isMisfit : sent !== undefined && !remove
  const actions = (
    <>
      {need === 'required' && sent === undefined && presetOf(shape) !== undefined && (
        <Literal word="default" label={`Send the default of ${path}`} edit={() => field.set(undefined)} />
      )}
      <VariablePicker field={field} />
      <SendEmpty field={field} />
      {shape.isNullable && sent !== 'null' && (
        <Literal word="null" label={`Set ${path} to null`} edit={() => field.set(draftOf('null'))} />
      )}
      {canClear && (
        <IconButton
          icon={Eraser}
          label={need === 'always' ? `Clear ${path}` : `Leave ${path} out`}
          onClick={() => apply(field.set(need === 'always' ? blankOf(shape) : ABSENT))}
        />
      )}
      {remove && <IconButton icon={X} label={`Remove ${path}`} onClick={() => apply(remove())} />}
    </>
  )
  const notes = (
    <>
      {problems.has(pointer) && (
        <small className="bad" role="alert">
          {problems.get(pointer)}
        </small>
      )}
      {caution && <small className="warn">{caution}</small>}
      {(hint || constraints) && (
        <small className="muted">
          {hint} {constraints && <span className="mono constraints">{constraints}</span>}
        </small>
      )}
    </>
  )
  return (
    <div className={`field ${labelWidthClass(label)}`}>
      <div className="field-label mono" title={title}>
        {label}
        {need === 'required' && (
          <span className="bad" title="required">
            {' '}
            *
          </span>
        )}
      </div>
      <Control field={field} actions={actions} notes={notes} />
    </div>
  )
}

/** A name that would wrap beside its control stands above it. CJK letters are about twice as wide as others. */
function labelWidthClass(label: ReactNode): string {
  const width = typeof label === 'string' ? label.replace(/[\u2e80-\uffff]/g, '..').length : 0
  if (width > 20) return 'long-name'
  return width > 10 ? 'medium-name' : ''
}

type EditButtonProps = { word: string; label: string; edit: () => Draft }

function Literal({ word, label, edit }: EditButtonProps): ReactNode {
  const { apply } = use(FormContext)
  return (
    <Button look="quiet" className="literal mono" aria-label={label} title={label} onClick={() => apply(edit())}>
      {word}
    </Button>
  )
}

function Add({ word, label, edit }: EditButtonProps): ReactNode {
  const { apply } = use(FormContext)
  return (
    <Button look="quiet" aria-label={label} onClick={() => apply(edit())}>
      <Plus /> {word}
    </Button>
  )
}

function SendEmpty({ field: { control, sent, isPreset, path, set } }: { field: Field }): ReactNode {
  const empty = EMPTY_VALUES[control]
  if (empty === undefined || sent === empty || !(sent === undefined || sent === 'null' || isPreset)) return null
  return <Literal word={empty} label={`Send ${path} empty`} edit={() => set(draftOf(empty))} />
}

function Control({ field, ...extras }: Extras & { field: Field }): ReactNode {
  switch (field.control) {
    case 'string':
      return <FieldLayout {...extras} head={<StringControl field={field} />} />
    case 'number':
    case 'json':
      return <FieldLayout {...extras} head={<NumberOrJsonControl field={field} />} />
    case 'choice':
      return <FieldLayout {...extras} head={<ChoiceControl field={field} />} />
    case 'list':
      return <ListControl field={field} {...extras} />
    case 'object':
      return <ObjectControl field={field} {...extras} />
    case 'union':
      return <UnionControl field={field} {...extras} />
  }
}

function ListControl({ field, ...extras }: Extras & { field: Field<'list'> }): ReactNode {
  const { add, path } = field
  const [items, more, keepingInView] = useShowMore(field.items, () => true)
  const adder = add && (
    <Add word={add.count > 1 ? 'set' : 'add'} label={`Add to ${path}`} edit={keepingInView(add.edit)} />
  )
  return (
    <FieldLayout head={<State field={field} />} adder={adder} {...extras}>
      {items.map((item, at) => (
        <Row key={at} label={`[${at}]`} field={item.field()} remove={item.remove} />
      ))}
      {more}
    </FieldLayout>
  )
}

function ObjectControl({ field, ...extras }: Extras & { field: Field<'object'> }): ReactNode {
  const include = (): Draft => field.set(EMPTY_OBJECT)
  const adder = field.sent?.[0] !== '{' && <Add word="set" label={`Include ${field.path}`} edit={include} />
  return (
    <FieldLayout head={<State field={field} />} adder={adder} {...extras}>
      {hasMembers(field) && <Members field={field} />}
    </FieldLayout>
  )
}

const hasMembers = ({ rows, addKey }: Field<'object'>): boolean => rows.length > 0 || addKey !== undefined

const isSentObject = (field: Field | undefined): field is Field<'object'> =>
  field?.control === 'object' && field.sent?.[0] === '{'

function Members({ field }: { field: Field<'object'> }): ReactNode {
  const { apply } = use(FormContext)
  const { addKey } = field
  const [rows, more, keepingInView] = useShowMore(field.rows, (row) => row.field.sent !== undefined)
  const name = field.path || 'arguments'
  const firstOther = rows.findIndex(({ other }) => other)
  return (
    <>
      {rows.map(({ key, field: inner, other }, at) =>
        other ? (
          <Row
            key={at - firstOther}
            field={inner}
            remove={other.remove}
            warning={other.isUnexpected ? 'The schema does not name this key. It is sent all the same.' : undefined}
            label={
              <TextInput
                className="mono"
                aria-label={`Key ${at - firstOther + 1} of ${name}`}
                placeholder={inner.sent === undefined ? 'key' : '"" (empty)'}
                value={key}
                onChange={(next) => apply(other.rename(next))}
              />
            }
          />
        ) : (
          <Row key={`.${key}`} field={inner} label={key} />
        ),
      )}
      {more}
      {addKey && (
        <div>
          <Add word="add a key" label={`Add a key to ${name}`} edit={keepingInView(addKey)} />
        </div>
      )}
    </>
  )
}

function UnionControl({ field, ...extras }: Extras & { field: Field<'union'> }): ReactNode {
  const { apply } = use(FormContext)
  const { chosen, inner } = field
  const variants = field.variants.map((label, at) => [String(at), label] as const)
  const unchosen = inner ? 'no variant fits · choose one' : `${wordsFor(field)} · choose a variant`
  const picker = (
    <Select
      className={`mono variant ${stateClassOf(field)}`}
      aria-label={`Variant of ${field.path || 'arguments'}`}
      value={String(chosen ?? '')}
      options={chosen === undefined ? [['', unchosen], ...variants] : variants}
      onChange={(at) => apply(field.choose(Number(at)))}
    />
  )
  return (
    <FieldLayout head={picker} {...extras}>
      {isSentObject(inner) && hasMembers(inner) ? (
        <Members field={inner} />
      ) : (
        inner && (
          <div className="field">
            <div className="field-label mono muted">value</div>
            <Control field={inner} actions={<SendEmpty field={inner} />} />
          </div>
        )
      )}
    </FieldLayout>
  )
}

/** The whole form. Its top level has no label, and cannot be absent. `isTyped` keeps the JSON box while it is typed in. */
export function Fields({ field, isTyped }: { field: Field; isTyped: boolean }): ReactNode {
  const hasNothing =
    field.control === 'object' ? !hasMembers(field) : field.shape.kind === 'json' && !field.shape.problem && !isTyped
  if (hasNothing && field.sent === '{}')
    return (
      <p className="muted" tabIndex={0}>
        The schema names no arguments. To send some anyway, use the JSON view.
      </p>
    )
  return (
    <div className="stack gap-8 fields">
      {isSentObject(field) ? <Members field={field} /> : <Row field={field} label="arguments" />}
    </div>
  )
}
