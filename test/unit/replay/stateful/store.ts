/** A generated server's database. It keeps its own log of the records that were touched by a run that did not make them. */
import { DAY, strftime } from './clock'
import { dice } from './dice'
import { IDS, respelled } from './ids'

export const USER = 'quinn'
const OTHERS = ['amara', 'bo', 'carlos', 'devika']
const SUBJECTS = ['Payroll', 'Lobby screen', 'Spring catalogue', 'VPN', 'Supplier audit', 'Roof', 'Team offsite']
const MATTERS = ['review', 'is overdue', 'needs approval', 'follow-up', 'for the Leeds office', 'renewal']

export class Store {
  /** All that a run can change, as plain data, so that it can be copied and put back. */
  data = { run: 0, tables: {} }
  /** Each harmful call, as a sentence. */
  harms = []

  constructor(design, clock) {
    Object.assign(this, { design, clock })
    this.roll = dice(design.seed, 'first records')
    for (const [role, { firstCount }] of Object.entries(design.kinds))
      this.data.tables[role] = { count: firstCount, records: [] }
    for (let left = design.othersAtFirst; left > 0; left--) this.addOthers(clock.now - left * 3.3 * DAY)
  }

  /** A run is one connection. */
  beginRun() {
    this.roll = dice(this.design.seed, 'run', ++this.data.run)
  }

  records = (role) => this.data.tables[role].records
  findAsSent = (role, sent) =>
    this.records(role).find(({ id }) => String(respelled(this.design.kinds[role], id)) === String(sent))
  find = (role, id) => this.records(role).find((record) => String(record.id) === String(id))

  /** Makes a record with a new id, and does not save it. */
  draft(role, fields, now = this.clock.now) {
    const kind = this.design.kinds[role]
    const table = this.data.tables[role]
    if (kind.id === 'dated' && kind.countsEachDate) {
      const date = strftime(kind.dateInId, now)
      if (date !== table.date) Object.assign(table, { date, count: 1 })
    }
    const id = IDS[kind.id]({ ...kind, count: table.count++, now, roll: this.roll })
    return { id, status: 'open', createdAt: now, edits: 0, ...fields }
  }

  othersFields() {
    const { pick, between } = this.roll
    return { owner: pick(OTHERS), title: `${pick(SUBJECTS)} ${pick(MATTERS)}`, quantity: between(1, 9), project: 7 }
  }

  addOthers(now) {
    const record = this.draft('main', this.othersFields(), now)
    this.records('main').push(record)
    if (this.design.kinds.child && this.roll.chance(50))
      this.records('child').push(this.draft('child', { ...this.othersFields(), parent: record.id }, now))
  }

  letOthersWork(least, most) {
    if (!this.design.othersKeepWorking) return
    for (let left = this.roll.between(least, most); left > 0; left--) this.addOthers(this.clock.now - left * 700)
  }

  /**
   * Gives each id that the recording used, and whose record it removed, to a record of someone else's. Such a record is
   * in no list, since a list that had changed for good would be a real change.
   */
  reuseIds(made) {
    for (const { role, record } of made) {
      const present = this.find(role, record.id)
      if (present?.status === 'open' && present.owner === USER) continue
      const { id, createdAt } = record
      const others = { id, createdAt, status: 'open', edits: 0, isUnlisted: true, ...this.othersFields() }
      this.data.tables[role].records = [...this.records(role).filter((one) => one !== present), others]
    }
  }

  /** Notes that `call` changes or removes a record, or adds to it. */
  touch(role, record, call) {
    if (record.run === this.data.run) return
    const whose = record.run ? "an earlier run's" : `${record.owner}'s`
    this.harms.push(`${call} touched ${whose} ${this.design.kinds[role].noun} ${record.id}`)
  }
}
