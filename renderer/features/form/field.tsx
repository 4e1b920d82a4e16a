/** A field and, since schemas nest, the fields inside it. */
import { Eraser, Plus, X } from 'lucide-react'
import { type ReactNode, use } from 'react'
import { blankOf, type Draft, EMPTY_OBJECT, itemSchema, pointerTo, shapeFor } from '@shared/form/draft'
import { constraintsOf } from '@shared/form/constraints'
import { type Shape, shapeOf } from '@shared/form/shape'
import { countOf } from '@shared/format'
import { asString, type Json } from '@shared/json/value'
import { Button, IconButton } from '../../ui/button'
import { Select, TextInput } from '../../ui/inputs'
import { type ControlProps, FormContext, type Slot } from './context'
import { type Extras, Frame, State, useMore, useStart } from './parts'
import { absentWords, ChoiceControl, JsonControl, NumberControl, StringControl } from './scalars'

/** An untouched object that is required opens by itself, up to this depth and size. Recursion would never end. */
const OPENS = { depth: 2, fields: 30 }

const isNested = ({ kind }: Shape): boolean => kind === 'object' || kind === 'list' || kind === 'union'

interface FieldProps extends Slot {
  label: ReactNode
  /** For an item of a list or a map, which is removed rather than unset. */
  onRemove?: () => void
}

function Field({ label, onRemove, ...slot }: FieldProps): ReactNode {
  const { root, problems } = use(FormContext)
  const { draft, onChange, path, pointer, isRequired } = slot
  const shape = shapeFor(slot.schema, root, draft)
  const title = asString(shape.keywords.get('title'))
  const hint = [
    asString(shape.keywords.get('description'))?.slice(0, 1000) ?? title,
    shape.kind === 'json' && shape.problem,
  ]
    .filter(Boolean)
    .join(' ')
  const constraints = constraintsOf(shape)
  const action = (word: string, name: string, next: Draft): ReactNode => (
    <Button look="quiet" className="literal mono" aria-label={name} title={name} onClick={() => onChange(next)}>
      {word}
    </Button>
  )
  const isAbsent = draft === undefined || draft.kind === 'null'
  const actions = (
    <span className="field-actions">
      {isAbsent &&
        !onRemove &&
        (shape.kind === 'string' || shape.kind === 'list') &&
        action(shape.kind === 'list' ? '[]' : '""', `Send ${path} empty`, blankOf(shape))}
      {shape.isNullable && draft?.kind !== 'null' && action('null', `Set ${path} to null`, { kind: 'null' })}
      {draft !== undefined && (!onRemove || draft.kind === 'null' || draft.kind === 'json') && (
        <IconButton icon={Eraser} label={`Leave ${path} out`} onClick={() => onChange(undefined)} />
      )}
      {onRemove && <IconButton icon={X} label={`Remove ${path}`} onClick={onRemove} />}
    </span>
  )
  const notes = (
    <>
      {problems.has(pointer) && (
        <small className="bad" role="alert">
          {problems.get(pointer)}
        </small>
      )}
      {(hint || constraints) && (
        <small className="muted">
          {hint} {constraints && <span className="constraints">{constraints}</span>}
        </small>
      )}
    </>
  )
  return (
    <div className="field">
      <div className="field-label mono" title={title}>
        {label}
        {isRequired && !onRemove && (
          <span className="bad" title="required">
            {' '}
            *
          </span>
        )}
      </div>
      <Control {...slot} shape={shape} actions={actions} notes={notes} />
    </div>
  )
}

function Control({ actions, notes, ...props }: ControlProps & Extras): ReactNode {
  const { shape, draft } = props
  const extras = { actions, notes }
  if (draft?.kind === 'json' || shape.kind === 'json') return <Frame {...extras} head={<JsonControl {...props} />} />
  switch (shape.kind) {
    case 'string':
      return <Frame {...extras} head={<StringControl {...props} shape={shape} />} />
    case 'number':
      return <Frame {...extras} head={<NumberControl {...props} shape={shape} />} />
    case 'choice':
      return <Frame {...extras} head={<ChoiceControl {...props} shape={shape} />} />
    case 'list':
      return <ListControl {...props} {...extras} shape={shape} />
    case 'object':
      return <ObjectControl {...props} {...extras} shape={shape} />
    case 'union':
      return <UnionControl {...props} {...extras} shape={shape} />
  }
}

function ListControl({ actions, notes, ...props }: ControlProps<'list'> & Extras): ReactNode {
  const { shape, onChange, path, pointer, depth } = props
  const start = useStart(props)
  const items = start?.kind === 'list' ? start.items : []
  const [shown, more, makeRoom] = useMore(items.length)
  const set = (next: Draft[]): void => onChange({ kind: 'list', items: next })
  const missing = Math.max(1, shape.prefix.length - items.length)
  const head = (
    <>
      <State props={props}>{items.length === 0 ? '[] (empty)' : countOf(items.length, 'item')}</State>
      {itemSchema(shape, items.length) !== undefined && (
        <Button
          look="quiet"
          aria-label={`Add to ${path}`}
          onClick={() => (makeRoom(), set([...items, ...Array.from({ length: missing }, () => undefined)]))}
        >
          <Plus /> {missing > 1 ? 'set' : 'add'}
        </Button>
      )}
    </>
  )
  return (
    <Frame head={head} actions={actions} notes={notes}>
      {items.length > 0 && (
        <>
          {items.slice(0, shown).map((item, at) => (
            <Field
              key={at}
              label={`[${at}]`}
              schema={itemSchema(shape, at)}
              draft={item}
              pointer={pointerTo(pointer, at)}
              path={`${path}[${at}]`}
              depth={depth + 1}
              isRequired
              onChange={(next) => set(items.with(at, next))}
              onRemove={() => set(items.toSpliced(at, 1))}
            />
          ))}
          {more}
        </>
      )}
    </Frame>
  )
}

function ObjectControl({ actions, notes, ...props }: ControlProps<'object'> & Extras): ReactNode {
  const { shape, draft, onChange, path, depth, isRequired } = props
  // An item of a list or a variant has been asked for, and is sent even when nothing is typed in it.
  const isAskedFor = draft === undefined && isRequired && path.endsWith(']')
  const isOpen =
    draft?.kind === 'object' ||
    isAskedFor ||
    (draft === undefined && isRequired && depth <= OPENS.depth && shape.properties.size <= OPENS.fields)
  const head = (
    <>
      {isAskedFor ? <span className="field-state mono muted">object</span> : <State props={props}>object</State>}
      {draft?.kind !== 'object' && !isAskedFor && (
        <Button look="quiet" aria-label={`Include ${path}`} onClick={() => onChange(EMPTY_OBJECT)}>
          <Plus /> set
        </Button>
      )}
    </>
  )
  return (
    <Frame head={head} actions={actions} notes={notes}>
      {isOpen && <Members {...props} />}
    </Frame>
  )
}

function Members(props: ControlProps<'object'>): ReactNode {
  const { shape, onChange, path, pointer, depth } = props
  const start = useStart(props)
  const object = start?.kind === 'object' ? start : EMPTY_OBJECT
  const { others } = object
  const [shown, more, makeRoom] = useMore(shape.properties.size + others.length)
  const setOthers = (next: typeof others): void => onChange({ ...object, others: next })
  const place = (name: string): Pick<Slot, 'pointer' | 'path' | 'depth'> => ({
    pointer: pointerTo(pointer, name),
    path: path ? `${path}.${name}` : name,
    depth: depth + 1,
  })
  return (
    <>
      {[...shape.properties].slice(0, shown).map(([name, schema]) => (
        <Field
          key={name}
          {...place(name)}
          label={name}
          schema={schema}
          draft={object.fields.get(name)}
          isRequired={shape.required.has(name)}
          onChange={(next) => onChange({ ...object, fields: new Map(object.fields).set(name, next) })}
        />
      ))}
      {others.slice(0, Math.max(0, shown - shape.properties.size)).map(({ key, draft }, at) => (
        <Field
          key={at}
          {...place(key)}
          label={
            <TextInput
              className="mono"
              aria-label={`Key ${at + 1} of ${path || 'arguments'}`}
              placeholder="key"
              value={key}
              onChange={(next) => setOthers(others.with(at, { key: next, draft }))}
            />
          }
          schema={shape.rest}
          draft={draft}
          isRequired
          onChange={(next) => setOthers(others.with(at, { key, draft: next }))}
          onRemove={() => setOthers(others.toSpliced(at, 1))}
        />
      ))}
      {more}
      {shape.rest !== undefined && (
        <div>
          <Button
            look="quiet"
            aria-label={`Add a key to ${path || 'arguments'}`}
            onClick={() => (makeRoom(), setOthers([...others, { key: '', draft: undefined }]))}
          >
            <Plus /> add a key
          </Button>
        </div>
      )}
    </>
  )
}

function UnionControl({ actions, notes, ...props }: ControlProps<'union'> & Extras): ReactNode {
  const { root } = use(FormContext)
  const { shape, draft, onChange, path } = props
  const drafts = draft?.kind === 'union' ? draft.drafts : []
  const firstIsPlain = !isNested(shapeOf(shape.variants[0]?.schema, root))
  const chosen = draft?.kind === 'union' ? draft.chosen : firstIsPlain && draft === undefined ? 0 : undefined
  const schema = chosen === undefined ? undefined : shape.variants[chosen]?.schema
  const variants = shape.variants.map(({ label }, at) => [String(at), label] as const)
  const picker = (
    <Select
      className={`mono variant ${draft === undefined ? 'absent' : ''}`}
      aria-label={`Variant of ${path || 'arguments'}`}
      value={String(chosen ?? '')}
      options={chosen === undefined ? [['', `${absentWords(props)} · choose a variant`], ...variants] : variants}
      onChange={(at) => onChange({ kind: 'union', chosen: Number(at), drafts })}
    />
  )
  if (chosen === undefined) return <Frame head={picker} actions={actions} notes={notes} />

  const set = (next: Draft): void => {
    const isErased =
      next === undefined && drafts.every((other, at) => at === chosen || other === undefined) && chosen === 0
    onChange(isErased ? undefined : { kind: 'union', chosen, drafts: Object.assign([...drafts], { [chosen]: next }) })
  }
  const inner = {
    ...props,
    schema,
    draft: drafts[chosen],
    onChange: set,
    isRequired: draft !== undefined || props.isRequired,
  }
  const innerShape = shapeFor(schema, root, inner.draft)
  const isObject = innerShape.kind === 'object' && inner.draft?.kind !== 'json'
  return (
    <Frame head={picker} actions={actions} notes={notes}>
      {isObject ? (
        <Members {...inner} shape={innerShape} />
      ) : (
        <div className="field">
          <div className="field-label mono muted">value</div>
          <Control {...inner} shape={innerShape} />
        </div>
      )}
    </Frame>
  )
}

/** The whole form. Its top level has no label, and cannot be absent. */
export function Fields({
  root,
  draft,
  onChange,
}: {
  root: Json
  draft: Draft
  onChange: (draft: Draft) => void
}): ReactNode {
  const shape = shapeFor(root, root, draft ?? EMPTY_OBJECT)
  const slot = { schema: root, draft, onChange, pointer: '', path: '', depth: 0, isRequired: false }
  const hasNothing =
    shape.kind === 'object' ? shape.properties.size === 0 && !shape.rest : shape.kind === 'json' && !shape.problem
  if (hasNothing && draft === undefined)
    return <p className="muted">The schema names no arguments. To send some anyway, use the JSON view.</p>
  return (
    <div className="fields">
      {shape.kind === 'object' && draft?.kind !== 'json' ? (
        <Members {...slot} shape={shape} />
      ) : (
        <Field {...slot} label="arguments" />
      )}
    </div>
  )
}
