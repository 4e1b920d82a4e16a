/** The fields that a generated server shows of a record. */
import { createHash } from 'node:crypto'
import { DAY, spell } from './clock'

const UNIT_PRICE = 12.5
const rounded = (number, digits) => Number(number.toFixed(digits))

export const etagOf = ({ id, createdAt, edits }) =>
  createHash('sha256').update(`${id} ${createdAt} ${edits}`).digest('hex').slice(0, 12)

/** What a list shows. */
export function summaryOf({ plant, design }, role, { id, title, status, createdAt }) {
  const time = { 'stale date': createdAt - 9 * DAY, 'date is 1970': 0 }[plant] ?? createdAt
  return {
    [design.kinds[role].idField]: id,
    title,
    ...(plant !== 'lost field' && { status: plant === 'changed status' ? 'draft' : status }),
    ...(design.time && { [design.field('created', 'at')]: spell(design.time, time) }),
  }
}

function noisyNumber({ plant, design, store }) {
  const jitter = store.roll.between(-1000, 1000) / 1000
  const value = design.noise === 'score' ? 0.87 + jitter * 0.002 : 108 + jitter * 2
  const factor = { 'sign flipped': -1, 'number zeroed': 0, 'number times 100': 100 }[plant] ?? 1
  return rounded(value * factor, design.noise === 'score' ? 4 : 2)
}

export function viewOf(service, role, record, isInFull) {
  const { plant, design } = service
  const { field, time, dueInDays, hasAmounts, hasUrl, hasEtag, noise, kinds } = design
  const fields = summaryOf(service, role, record)
  if (role === 'child') return { ...fields, [field('parent', kinds.main.noun)]: record.parent }
  fields.owner = record.owner
  if (hasUrl) fields.url = `https://app.example/${kinds.main.noun}s/${record.id}`
  if (hasEtag) fields.etag = etagOf(record)
  if (time && dueInDays)
    fields.due = spell(time, record.createdAt + (dueInDays + (plant === 'wrong due date' ? 5 : 0)) * DAY)
  if (hasAmounts) {
    fields.quantity = record.quantity
    fields.amount = UNIT_PRICE * (record.quantity + (plant === 'wrong total' ? 1 : 0))
  }
  if (noise && isInFull) fields[noise] = noisyNumber(service)
  return fields
}
