/** What a user does with a generated server. It changes only the records that it makes. */
import { dice } from './dice'
import { ID_WRAPPERS, respelled } from './ids'
import { etagOf } from './views'

const TITLES = ['Printer is jammed', 'Quarterly figures', 'Welcome pack']

/** `call` makes one call of a tool. The same design gives the same journey each time. */
export async function travel(service, call) {
  const { design } = service
  const { seed, kinds, field, list, coincidence, cleansUp, hasAmounts, verbs } = design
  const does = (what, percent) => dice(seed, 'journey', what).chance(percent)
  const use = (action, role, given) => call(...service.requestFor(action, role, given))
  const naming = (role, { id }) => {
    const { noun, idArgument, idSentAs } = kinds[role]
    return { [idArgument]: ID_WRAPPERS[idSentAs].wrap(respelled(kinds[role], id), noun) }
  }
  const create = async (role, given) => {
    const before = service.made.length
    await use('create', role, given)
    return service.made[before]?.record ?? { id: 'unknown-0' }
  }
  const browse = async () => {
    await use('list', 'main', list.shape === 'offset' ? { page: 1 } : {})
    const { hasMore, cursor } = service.lastList
    if (hasMore && list.shape === 'cursor') await use('list', 'main', { cursor })
    if (hasMore && list.shape === 'offset') await use('list', 'main', { page: 2 })
  }
  const remove = (role, given) =>
    use('remove', role, { ...given, ...(verbs.remove === 'transfer' && { to: 'records-office' }) })

  // This is the count in the first id that the recording is given.
  const count = kinds.main.firstCount + design.othersAtFirst
  const records = []
  if (does('lists first', 15)) await browse()
  for (const title of TITLES.slice(0, dice(seed, 'journey', 'records').pick([1, 1, 1, 2, 2, 3]))) {
    const given = {
      title: coincidence === 'title' ? `${title} in room ${count}` : title,
      ...(hasAmounts && { quantity: 2 }),
      ...(coincidence === 'quantity' && { quantity: count }),
      ...(coincidence === 'project' && { [field('project', 'id')]: count }),
    }
    records.push(await create('main', given))
  }
  if (design.createHidesId) await browse()
  if (design.othersAtFirst > 0 && does("reads another's", 20))
    await use('get', 'main', naming('main', service.store.records('main')[0]))
  const [first] = records
  const last = records.at(-1)
  if (does('gets', 65)) await use('get', 'main', naming('main', first))
  if (does('changes', 45)) {
    const title = coincidence === 'title' ? `Moved from room ${count}` : 'Second thoughts'
    const condition = design.hasEtag && { [field('if', 'match')]: etagOf(last) }
    await use('change', 'main', { ...naming('main', last), title, ...condition })
    if (does('checks the change', 60)) await use('get', 'main', naming('main', last))
  }
  if (kinds.child) {
    const child = await create('child', { ...naming('main', first), title: 'Seen by the front desk' })
    if (does('lists children', 50)) await use('list', 'child', naming('main', first))
    if (does('gets the child', 40)) await use('get', 'child', naming('child', child))
    if (cleansUp) await remove('child', naming('child', child))
  }
  if (does('lists', 70)) await browse()
  if (!cleansUp) return
  if (kinds.main.idSentAs === 'list')
    await remove('main', { [kinds.main.idArgument]: records.map(({ id }) => respelled(kinds.main, id)) })
  else for (const record of records) await remove('main', naming('main', record))
  if (does('looks for the removed', 40)) await use('get', 'main', naming('main', first))
  if (does('lists last', 30)) await browse()
}
