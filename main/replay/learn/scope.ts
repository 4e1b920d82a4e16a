/** Makes few rules of many proposals: one for all the items of a list, and one for all the calls of a tool. */
import { printPath } from '@shared/diff/path'
import type { Step } from '../../session/step'
import { CONNECTION } from '../connection'
import { ANY, type Offer, type Proposal } from './proposal'
import { pooledTemplates } from './ranges'

type Surveyed = Array<{ step: Step; found: Proposal[] }>

const familyOf = ({ method, name }: Step): string => `${method} ${method === 'tools/call' ? name : ''}`

/** What varies in every item of a list gets one rule for them all. Content blocks do not count as a list. */
function generalised(found: Proposal[]): Proposal[] {
  let proposals = found
  for (let depth = found.reduce((most, { path }) => Math.max(most, path.length), 0) - 1; depth > 0; depth--) {
    const groups = new Map<string, Map<string, Proposal>>()
    for (const proposal of proposals) {
      const { rule, path, lengths } = proposal
      const isItem = (lengths[depth] ?? 0) > 1 && path[depth - 1] !== 'content'
      const key = JSON.stringify([rule, isItem ? path.with(depth, ANY) : path])
      groups.set(key, (groups.get(key) ?? new Map<string, Proposal>()).set(JSON.stringify(path[depth]), proposal))
    }
    proposals = [...groups.values()].flatMap((group) => {
      const [first, ...rest] = group.values()
      const isAll = first && rest.length > 0 && group.size === first.lengths[depth]
      return isAll ? { ...first, path: first.path.with(depth, ANY) } : [...group.values()]
    })
  }
  return proposals
}

function withPooledRanges(surveyed: Surveyed): Surveyed {
  const families = new Map(surveyed.flatMap(({ step, found }) => found.map((own) => [own, familyOf(step)] as const)))
  const pooled = pooledTemplates(
    [...families.keys()],
    ({ rule }) => (rule.rule === 'template' ? rule.template : undefined),
    (own) => `${families.get(own)} ${own.address.filter((key) => typeof key === 'string')}`,
  )
  const withPooled = (own: Proposal): Proposal => {
    const template = pooled.get(own)
    return template && own.rule.rule === 'template' ? { ...own, rule: { ...own.rule, template } } : own
  }
  return surveyed.map(({ step, found }) => ({ step, found: found.map(withPooled) }))
}

/** A rule covers a whole tool only when every call of that tool needed it. */
export function scoped(all: Step[], surveyed: Surveyed): Offer[] {
  const sizes = new Map([[familyOf(CONNECTION), 1]])
  for (const step of all) sizes.set(familyOf(step), (sizes.get(familyOf(step)) ?? 0) + 1)
  const groups = new Map<string, Map<Step, Offer>>()
  for (const { step, found } of withPooledRanges(surveyed)) {
    for (const { rule: effect, path, address, span, seen, runs, expiry } of generalised(found)) {
      const rule = { ...effect, path: printPath(path) }
      const key = `${familyOf(step)} ${JSON.stringify(rule)}`
      const offer: Offer = { rule, steps: [step], address, span, seen, runs, expiry }
      groups.set(key, (groups.get(key) ?? new Map<Step, Offer>()).set(step, offer))
    }
  }
  return [...groups.values()].flatMap((group): Offer | Offer[] => {
    const offers = [...group.values()]
    const [first, ...others] = offers
    if (!first) return []
    const [step] = first.steps
    const isWhole =
      group.size === sizes.get(familyOf(step)) && (step.method === 'tools/call' || step.name === undefined)
    if (!isWhole) return offers.map((offer) => ({ ...offer, rule: { ...offer.rule, step: offer.steps[0].number } }))
    const scope = step.method === 'tools/call' ? { tool: step.name } : { method: step.method }
    return { ...first, rule: { ...first.rule, ...scope }, steps: [step, ...others.map(({ steps }) => steps[0])] }
  })
}
