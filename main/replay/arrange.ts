/** Makes the two sides of a step. Before any value is compared, twins are folded and lists are laid out alike. */
import { finder } from '@shared/diff/jsonpath'
import { type Address, isWithin, printPath, valueAt, withValueAt } from '@shared/diff/path'
import { asObject, type Json, type JsonObject } from '@shared/json/value'
import type { ListSettings, Mapping, Rule } from '@shared/replay'
import type { Step } from '../session/step'
import { nounsIn, overlap, wordsIn } from './carry/names'
import type { Links } from './links'
import { type Aligned, alignList } from './lists/align'
import { entriesOf, joined } from './lists/entries'
import { paddedLike } from './lists/padding'
import { newPagingAt } from './lists/paging'
import { isOfKind, type RuleEntry } from './rules'
import { Side, type Sides } from './side'
import { folded, stillAgrees, type Twin, twinsIn } from './twins'
import { isUnique } from './words'

const MOST_IDS = 200

/** The session's steps, and what this run has followed so far. */
interface Replay {
  steps: Step[]
  links: Links
  /** The recorded document without this run's values, if it has them already. */
  unlinked?: JsonObject
}

/** The twins that no rule reaches into. A rule for a text says that it is to be compared by itself. */
export function foldableTwins(recorded: JsonObject, rules: Rule[], twins = twinsIn(recorded)): Twin[] {
  if (twins.length === 0) return twins
  const find = finder(recorded)
  const reached = rules.flatMap((rule) => ('path' in rule ? find(rule.path) : []))
  return twins.filter(({ text }) => !reached.some(({ address }) => isWithin(address, text) || isWithin(text, address)))
}

export function arrangedSides(
  step: Step,
  recorded: JsonObject,
  now: JsonObject,
  rules: RuleEntry[],
  replay: Replay,
): Sides {
  const twins = twinsIn(recorded)
  const isComparable = ({ text, data }: Twin): boolean => [text, data].every((at) => valueAt(now, at) !== undefined)
  const foldable = foldableTwins(
    recorded,
    rules.map(({ rule }) => rule),
    twins,
  ).filter(isComparable)
  const agreeing = foldable.filter((twin) => now === recorded || stillAgrees(now, twin))
  const parted = foldable.filter((twin) => !agreeing.includes(twin))
  // A text that no longer repeats the structured content is held against what it should have repeated.
  const due = parted.reduce<Json>(
    (sofar, { text, data }) => withValueAt(sofar, text, valueAt(now, data) ?? null),
    recorded,
  )
  const before = new Side(folded(asObject(due), agreeing))
  const after = laidOut(step, before, folded(now, agreeing), rules, replay)
  after.twins = twins.map((twin) => ({ ...twin, isFolded: agreeing.includes(twin) }))
  for (const { text } of parted) after.explain(text, 'the text no longer agrees with structuredContent')
  return { before, after }
}

/** The new side, with each list that has a rule laid out as the recorded one. A list comes before those inside it. */
function laidOut(step: Step, before: Side, now: JsonObject, rules: RuleEntry[], replay: Replay): Side {
  const all = [...rules.filter(isOfKind('padding')), ...rules.filter(isOfKind('list'))].flatMap((entry) =>
    before.find(entry.rule.path).map(({ address, value }) => ({ entry, address, value })),
  )
  if (all.length === 0) return new Side(now)
  // Of several rules for one list, the last stands, since Learn adds a rule where an earlier one has failed.
  const found = [...new Map(all.map((place) => [printPath(place.address), place])).values()]
  found.sort((a, b) => a.address.length - b.address.length)
  const linked = new Side(before.document)
  replay.links.markRepeats(step, { before: linked, after: new Side(new Map()) })
  const expected = linked.masked()

  const ownIds = idsFor(step, replay)

  let document: Json = now
  const done: Array<Aligned & { address: Address; sent: Json; rule: number }> = []
  for (const { entry, address, value } of found) {
    const { rule, number } = entry
    const sent = valueAt(document, address) ?? null
    const aligned =
      rule.rule === 'list'
        ? alignList(
            withItemsOf(valueAt(replay.unlinked ?? null, address), value, rule),
            valueAt(expected, address) ?? value,
            sent,
            rule,
            ownIds,
          )
        : repadded(value, sent)
    if (aligned || (rule.rule === 'list' && Array.isArray(value))) entry.use.matched++
    if (!aligned) continue
    document = withValueAt(document, address, aligned.value)
    done.push({ ...aligned, address, sent, rule: number })
    const isFull = rule.rule === 'list' && Array.isArray(sent) && sent.length >= (rule.full ?? Infinity)
    for (const place of isFull && aligned.surplus > 0 ? newPagingAt(address, before.document, document) : []) {
      const paging = valueAt(document, place) ?? null
      document = withValueAt(document, place, valueAt(before.document, place))
      done.push({ value: null, dropped: [], surplus: 1, address: place, sent: paging, rule: number })
    }
  }

  const after = new Side(asObject(document))
  for (const { address, sent, surplus, dropped, fault, rule } of done) {
    // Of a text, the items that have dropped out have no place of their own to be marked at.
    const isText = typeof sent === 'string'
    after.rearranged.push({ address, sent, surplus: surplus + (isText ? dropped.length : 0), rule })
    if (fault) after.explain(address, fault)
    for (const at of isText ? [] : dropped) before.markWhole([...address, at], { why: 'rule', rule })
  }
  return after
}

/** The lines around a text's items stay as they are, since a laid out list may be given the recorded ones. */
function withItemsOf(other: Json | undefined, list: Json, settings: ListSettings): Json {
  if (other === undefined || settings.filled !== undefined) return list
  const entries = entriesOf(list, settings)
  const items = entriesOf(other, settings)?.items
  return entries && items?.length === entries.items.length ? joined({ ...entries, items }, settings) : list
}

/** The new ids that a step's lists may be about. A short one is known by the name of the tool that gave it. */
function idsFor(step: Step, { steps, links }: Replay): Map<string, string> {
  const things = nounsIn(wordsIn(step.name))
  const isAbout = ({ step: source, from, to }: Mapping): boolean =>
    isUnique(to) || isUnique(from) || overlap(things, nounsIn(wordsIn(steps[source - 1]?.name)))
  const latest = links.mappings.slice(-MOST_IDS).filter(isAbout)
  return new Map(latest.map(({ from, to }) => [to, from]))
}

function repadded(recorded: Json, now: Json): Aligned | undefined {
  if (typeof recorded !== 'string' || typeof now !== 'string') return undefined
  return { value: paddedLike(now, recorded), dropped: [], surplus: 0 }
}
