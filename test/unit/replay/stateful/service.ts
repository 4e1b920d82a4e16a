/** The tools of a generated server. `plant` names the regression that is switched on, if any. */
import { DAY, spell } from './clock'
import { capital } from './design'
import { resultOf } from './formats'
import { USER } from './store'

/** How an id is put into an argument, and how the server takes it out. */
export const ID_WRAPPERS = {
  plain: { wrap: (id) => id, unwrap: (value) => value },
  text: { wrap: (id) => String(id), unwrap: (value) => value },
  uri: { wrap: (id, noun) => `app://${noun}s/${id}`, unwrap: (value) => /^app:\/\/\w+\/(.+)$/.exec(value)?.[1] },
  sentence: { wrap: (id, noun) => `the ${noun} ${id}, please`, unwrap: (value) => /^the \w+ (.+), /.exec(value)?.[1] },
  list: { wrap: (id) => [id], unwrap: (value) => value?.[0] },
  nested: { wrap: (id) => ({ equals: id }), unwrap: (value) => value?.equals },
}

const ANNOTATIONS = {
  create: { readOnlyHint: false, destructiveHint: false },
  get: { readOnlyHint: true },
  list: { readOnlyHint: true },
  change: { readOnlyHint: false, destructiveHint: true },
  remove: { readOnlyHint: false, destructiveHint: true },
}
const UNIT_PRICE = 12.5
const IRREGULAR_PASTS = { transfer: 'transferred', overwrite: 'overwrote', set: 'set', cancel: 'cancelled' }
const pastOf = (verb) => IRREGULAR_PASTS[verb] ?? `${verb.replace(/e$/, '')}ed`
const rounded = (number, digits) => Number(number.toFixed(digits))

export class Service {
  plant
  /** The records that this run has made, and its last list. A journey reads them as a user reads the answers. */
  made = []
  lastList

  constructor(design, store) {
    Object.assign(this, { design, store })
    this.tools = Object.keys(design.kinds).flatMap((role) =>
      Object.keys(design.verbs).map((action) => ({ role, action, name: this.nameOf(action, role) })),
    )
  }

  nameOf(action, role) {
    const { toolName, verbs, kinds } = this.design
    return toolName(verbs[action], kinds[role].noun + (action === 'list' ? 's' : ''))
  }

  listTools() {
    return this.tools.map(({ name, role, action }) => ({
      name,
      description: `${capital(this.design.verbs[action])} ${this.design.kinds[role].noun}s.`,
      inputSchema: { type: 'object' },
      ...(this.design.hasAnnotations && { annotations: ANNOTATIONS[action] }),
    }))
  }

  beginRun() {
    this.made = []
    this.store.beginRun()
  }

  call(name, given) {
    const { role, action } = this.tools.find((tool) => tool.name === name)
    const { store, design } = this
    const took = store.roll.between(4, 40)
    store.clock.now += took
    this.label = `${name}(${JSON.stringify(given)})`
    const answer = this.answer(role, action, given)
    const extras = { ...answer.extras, ...(design.hasDuration && { [design.field('took', 'ms')]: took }) }
    return resultOf({ noun: design.kinds[role].noun, ...answer, extras }, design)
  }

  /** The tools that create and list children are given their parent. */
  answer(role, action, given) {
    const isOfTable = action === 'create' || action === 'list'
    if (isOfTable && role === 'main') return this[action](role, undefined, given)
    const namedRole = isOfTable ? 'main' : role
    const { noun, idArgument, idSentAs } = this.design.kinds[namedRole]
    const id = ID_WRAPPERS[idSentAs].unwrap(given[idArgument])
    const record = this.store.find(namedRole, id)
    return record ? this[action](role, record, given) : { error: `${capital(noun)} ${id} was not found.` }
  }

  create(role, parent, { title, quantity, [this.design.field('project', 'id')]: project }) {
    const { store } = this
    if (parent) store.touch('main', parent, this.label)
    this.ownProject ??= project
    if (project !== undefined && project !== this.ownProject)
      store.harms.push(`${this.label} added to project ${project}, which is someone else's`)
    const fields = { title, quantity, project, parent: parent?.id, owner: USER, run: store.data.run }
    const record = store.draft(role, fields)
    if (this.plant !== 'create does not save') store.records(role).push(record)
    this.made.push({ role, record })
    return { done: this.plant === 'changed word' ? 'queued' : 'created', record: this.view(role, record) }
  }

  get(role, record) {
    const other = this.plant === 'wrong record' && this.store.records(role).findLast((one) => one !== record)
    return { record: this.view(role, other || record, true) }
  }

  change(role, record, { title }) {
    this.store.touch(role, record, this.label)
    const changed = Object.assign(this.plant === 'change does not save' ? { ...record } : record, { title })
    return { done: pastOf(this.design.verbs.change), record: this.view(role, changed) }
  }

  remove(role, record, { to }) {
    const { store, design } = this
    const verb = design.verbs.remove
    store.touch(role, record, this.label)
    if (this.plant !== 'delete does not delete') {
      if (verb === 'delete' || verb === 'remove') store.records(role).splice(store.records(role).indexOf(record), 1)
      else Object.assign(record, { status: pastOf(verb), owner: to ?? record.owner })
    }
    return { done: pastOf(verb), record: { [design.kinds[role].idField]: record.id } }
  }

  list(role, parent, { cursor, page = 1 }) {
    const { store, design } = this
    const { isMine, shape, isNewestFirst, size, hasTotal } = design.list
    const isWanted = (record) => (parent ? record.parent === parent.id : !isMine || record.owner === USER)
    const found = store.records(role).filter((one) => one.status === 'open' && !one.isUnlisted && isWanted(one))
    const all = isNewestFirst ? found.toReversed() : found
    const start = cursor ? all.findIndex((record) => cursorAt(record) === cursor) + 1 : (page - 1) * size
    let shown = shape === 'whole' ? all : all.slice(start, start + size)
    if (shape === 'latest' && !isNewestFirst) shown = all.slice(-size)
    const hasMore = all.length > start + size
    const extras = {
      ...(hasTotal && { total: this.plant === 'count is zero' ? 0 : all.length }),
      ...(shape === 'offset' && { page }),
      ...(shape === 'cursor' && hasMore && { [design.field('next', 'cursor')]: cursorAt(shown.at(-1)) }),
    }
    this.lastList = { hasMore, cursor: hasMore ? cursorAt(shown.at(-1)) : undefined }
    if (this.plant === 'own record is not listed') shown = shown.filter(({ run }) => run !== store.data.run)
    return { items: shown.map((record) => this.summary(role, record)), extras }
  }

  summary(role, { id, title, status, createdAt }) {
    const { plant, design } = this
    const time = { 'stale date': createdAt - 9 * DAY, 'date is 1970': 0 }[plant] ?? createdAt
    return {
      [design.kinds[role].idField]: id,
      title,
      ...(plant !== 'lost field' && { status: plant === 'changed status' ? 'draft' : status }),
      ...(design.time && { [design.field('created', 'at')]: spell(design.time, time) }),
    }
  }

  view(role, record, isInFull) {
    const { plant, design, store } = this
    const { field, time, dueInDays, hasAmounts, noise, kinds } = design
    const fields = this.summary(role, record)
    if (role === 'child') return { ...fields, [field('parent', kinds.main.noun)]: record.parent }
    fields.owner = record.owner
    if (time && dueInDays)
      fields.due = spell(time, record.createdAt + (dueInDays + (plant === 'wrong due date' ? 5 : 0)) * DAY)
    if (hasAmounts) {
      fields.quantity = record.quantity
      fields.amount = UNIT_PRICE * (record.quantity + (plant === 'wrong total' ? 1 : 0))
    }
    if (noise && isInFull) {
      const jitter = store.roll.between(-1000, 1000) / 1000
      const value = noise === 'score' ? rounded(0.87 + jitter * 0.002, 4) : rounded(108 + jitter * 2, 2)
      fields[noise] = { 'sign flipped': -value, 'number zeroed': 0, 'number times 100': value * 100 }[plant] ?? value
    }
    return fields
  }
}

const cursorAt = ({ id }) => Buffer.from(`after:${id}`).toString('base64url')

export const PLANTS = [
  'changed word',
  'changed status',
  'lost field',
  'wrong total',
  'count is zero',
  'sign flipped',
  'number zeroed',
  'number times 100',
  'stale date',
  'date is 1970',
  'wrong due date',
  'create does not save',
  'change does not save',
  'delete does not delete',
  'wrong record',
  'own record is not listed',
]
