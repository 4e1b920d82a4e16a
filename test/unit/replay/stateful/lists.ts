/** A generated server's lists, and the regressions that show only there. */
import { USER } from './store'
import { summaryOf } from './views'

const cursorAt = ({ id }) => Buffer.from(`after:${id}`).toString('base64url')

const FAULTS_OF_ITEMS = {
  'list changes a status': 'changed status',
  'list loses a field': 'lost field',
  'list has stale dates': 'stale date',
}

function withFault(plant, records, isOwn) {
  if (plant === 'list is reversed') return records.toReversed()
  if (plant === 'own record is not listed') return records.filter((record) => !isOwn(record))
  if (plant === 'own record is listed twice') return records.flatMap((one) => (isOwn(one) ? [one, one] : [one]))
  return records
}

export function listOf({ store, design, plant }, role, parent, { cursor, page = 1 }) {
  const { isMine, isSteady, shape, isNewestFirst, size, hasTotal } = design.list
  const isOwn = ({ run }) => run === store.data.run
  const isWanted = (record) => (parent ? record.parent === parent.id : !isMine || record.owner === USER)
  const found = store.records(role).filter((one) => one.status === 'open' && !one.isUnlisted && isWanted(one))
  const all = isNewestFirst ? found.toReversed() : found
  const start = cursor ? all.findIndex((record) => cursorAt(record) === cursor) + 1 : (page - 1) * size
  let records = shape === 'whole' ? all : all.slice(start, start + size)
  if (shape === 'latest' && !isNewestFirst) records = all.slice(-size)
  const hasMore = all.length > start + size
  const next = hasMore ? cursorAt(records.at(-1)) : undefined
  const total = { 'count is zero': 0, 'count is one too many': all.length + 1 }[plant] ?? all.length
  const extras = {
    ...(hasTotal && { total }),
    ...(shape === 'offset' && { page }),
    ...(shape === 'cursor' && hasMore && { [design.field('next', 'cursor')]: next }),
  }
  const shown = withFault(plant, records, isOwn)
  const summary = (record) => summaryOf({ design, plant: FAULTS_OF_ITEMS[plant] ?? plant }, role, record)
  const items = shown.map(summary)
  // Of a list that others or earlier runs add to, a test can know only its own records, and that they are counted.
  const own = { items: shown.filter(isOwn).map(summary), isCounted: hasTotal && all.some(isOwn) && total > 0 }
  return { items, extras, hasMore, cursor: next, foreseeable: isSteady || parent ? { items, extras } : own }
}
