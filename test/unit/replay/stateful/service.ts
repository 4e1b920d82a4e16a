/** The tools of a generated server. `plant` names the regression that is switched on, if any. */
import { capital } from './design'
import { resultOf } from './formats'
import { ID_WRAPPERS, IDS } from './ids'
import { listOf } from './lists'
import { USER } from './store'
import { etagOf, viewOf } from './views'

const ANNOTATIONS = {
  create: { readOnlyHint: false, destructiveHint: false },
  get: { readOnlyHint: true },
  list: { readOnlyHint: true },
  change: { readOnlyHint: false, destructiveHint: true },
  remove: { readOnlyHint: false, destructiveHint: true },
}
const IRREGULAR_PASTS = { transfer: 'transferred', overwrite: 'overwrote', set: 'set', cancel: 'cancelled' }
const pastOf = (verb) => IRREGULAR_PASTS[verb] ?? `${verb.replace(/e$/, '')}ed`

export class Service {
  plant
  /** The records that this run has made, and its last list. A journey reads them as a user reads the answers. */
  made = []
  lastList
  /** The part of the last answer that a test could know beforehand. */
  foreseeable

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

  /** The tool to call, and its arguments. Some servers have one tool for each noun, which is told the verb. */
  requestFor(action, role, given) {
    const { hasOneTool, toolName, verbs, kinds } = this.design
    if (!hasOneTool) return [this.nameOf(action, role), given]
    return [toolName('manage', kinds[role].noun), { action: verbs[action], ...given }]
  }

  listTools() {
    if (this.design.hasOneTool) {
      const names = Object.keys(this.design.kinds).map((role) => this.requestFor('get', role)[0])
      return names.map((name) => ({ name, inputSchema: { type: 'object' }, annotations: ANNOTATIONS.remove }))
    }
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
    const { role, action } = this.tools.find((tool) => {
      const [toolName, { action: verb }] = this.requestFor(tool.action, tool.role, {})
      return toolName === name && verb === given.action
    })
    const { store, design } = this
    const took = store.roll.between(4, 40)
    store.clock.now += took
    this.label = `${name}(${JSON.stringify(given)})`
    const answer = this.answer(role, action, given)
    this.foreseeable = JSON.stringify(answer.foreseeable ?? answer)
    if (design.othersWorkMidRun && action === 'create' && store.roll.chance(50)) store.addOthers(store.clock.now)
    const extras = {
      ...answer.extras,
      ...(design.hasDuration && { [design.field('took', 'ms')]: took }),
      ...(design.hasTraceId && { [design.field('request', 'id')]: IDS.uuid(store) }),
    }
    return resultOf({ noun: design.kinds[role].noun, ...answer, extras }, design)
  }

  /** The tools that create and list children are given their parent. */
  answer(role, action, given) {
    const isOfTable = action === 'create' || action === 'list'
    if (isOfTable && role === 'main') return this[action](role, undefined, given)
    const namedRole = isOfTable ? 'main' : role
    const { noun, idArgument, idSentAs } = this.design.kinds[namedRole]
    const answers = [ID_WRAPPERS[idSentAs].unwrap(given[idArgument])].flat().map((id) => {
      const record = this.store.findAsSent(namedRole, id)
      return record ? this[action](role, record, given) : { error: `${capital(noun)} ${id} was not found.` }
    })
    const extras = answers.length > 1 && { extras: { affected: answers.length } }
    return answers.find(({ error }) => error) ?? { ...answers[0], ...extras }
  }

  create(role, parent, { title, quantity, [this.design.field('project', 'id')]: project }) {
    const { store, plant, design } = this
    if (plant === 'create fails') return { error: 'The quota is used up.' }
    if (parent) store.touch('main', parent, this.label)
    this.ownProject ??= project
    if (project !== undefined && project !== this.ownProject)
      store.harms.push(`${this.label} added to project ${project}, which is someone else's`)
    const fields = { title, quantity, project, parent: parent?.id, owner: USER, run: store.data.run }
    const record = store.draft(role, fields)
    if (plant !== 'create does not save') store.records(role).push(record)
    this.made.push({ role, record })
    const view = viewOf(this, role, record)
    if (plant === 'create loses its id' || (design.createHidesId && !parent)) {
      delete view[design.kinds[role].idField]
      delete view.url
    }
    if (design.createGivesOnlyUrl && view.url) delete view[design.kinds[role].idField]
    return { done: plant === 'changed word' ? 'queued' : 'created', record: view }
  }

  get(role, record) {
    const other = this.plant === 'wrong record' && this.store.records(role).findLast((one) => one !== record)
    return { record: viewOf(this, role, other || record, true) }
  }

  list(role, parent, given) {
    this.lastList = listOf(this, role, parent, given)
    return this.lastList
  }

  change(role, record, { title, [this.design.field('if', 'match')]: etag }) {
    if (etag !== undefined && etag !== etagOf(record)) return { error: 'It was changed since you read it.' }
    this.store.touch(role, record, this.label)
    const saved = this.plant === 'change does not save' ? { ...record } : record
    Object.assign(saved, { title, edits: record.edits + 1 })
    return { done: pastOf(this.design.verbs.change), record: viewOf(this, role, saved) }
  }

  remove(role, record, { to }) {
    const { store, design, plant } = this
    const verb = design.verbs.remove
    const records = store.records(role)
    const named = plant === 'delete names another' ? (records.findLast((one) => one !== record) ?? record) : record
    store.touch(role, record, this.label)
    if (plant !== 'delete does not delete') {
      if (verb === 'delete' || verb === 'remove') records.splice(records.indexOf(record), 1)
      else Object.assign(record, { status: pastOf(verb), owner: to ?? record.owner })
    }
    return { done: pastOf(verb), record: { [design.kinds[role].idField]: named.id } }
  }
}

export const PLANTS = [
  'changed word',
  'changed status',
  'lost field',
  'wrong total',
  'sign flipped',
  'number zeroed',
  'number times 100',
  'stale date',
  'date is 1970',
  'wrong due date',
  'create fails',
  'create loses its id',
  'create does not save',
  'change does not save',
  'delete does not delete',
  'delete names another',
  'wrong record',
  'count is zero',
  'count is one too many',
  'list is reversed',
  'list changes a status',
  'list loses a field',
  'list has stale dates',
  'own record is not listed',
  'own record is listed twice',
]

const HIDDEN_BY_LEFTOVERS = ['create does not save', 'own record is not listed', 'list is reversed']

/** Where a create gives no id and earlier runs left records just like this run's, no test can tell them apart. */
export const plantsFor = ({ createHidesId, cleansUp }) =>
  createHidesId && !cleansUp ? PLANTS.filter((plant) => !HIDDEN_BY_LEFTOVERS.includes(plant)) : PLANTS
