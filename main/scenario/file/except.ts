/** `except` beside `equals`: the rules of a replay, which say what may differ. */
import type { Address } from '@shared/diff/path'
import { literal } from '@shared/diff/template'
import { UserError } from '@shared/errors'
import {
  asArray,
  asObject,
  asString,
  isJsonNumber,
  isJsonObject,
  type Json,
  type JsonObject,
  printJson,
} from '@shared/json/value'
import type { Rule } from '@shared/replay'
import { type Allowed, differencesUnder } from '../../replay/under-rules'
import { ruleSchema } from '../../session/notes'
import { isOfValue } from './matchers'
import type { Miss } from './model'
import { asText, filled, type Lookup, pathWith, splice } from './variables'

const FORM = 'A rule looks like { path: $.json.at, rule: template, template: "{now}" }.'
/** These are about a session's steps and requests. */
const NOT_HERE = ['link', 'unrelated', 'budget', 'step', 'tool', 'method']
/** This view is a replay's own document, so its paths are those of a rules file. */
const WHOLE = '$.whole'

function filledMember(key: string, value: Json, lookUp: Lookup): Json {
  if (typeof value !== 'string') return value
  return key === 'path' ? pathWith(value, lookUp) : splice(value, lookUp, key === 'template' ? literal : undefined)
}

/** Throws a UserError for a rule that cannot be used. */
export function ruleOf(written: Json, lookUp: Lookup): Rule {
  if (!isJsonObject(written)) throw new UserError(FORM)
  const kind = asString(written.get('rule')) ?? ''
  const stray = NOT_HERE.find((word) => word === kind || written.has(word))
  if (stray) throw new UserError(`"${stray}" belongs in a rules file, and not under "except".`)
  const members = new Map(Array.from(written, ([key, value]) => [key, filledMember(key, value, lookUp)]))
  if (kind === 'list' && Array.isArray(written.get('without'))) members.delete('without')
  const { data, error } = ruleSchema.safeParse(JSON.parse(printJson(members)))
  if (data) return data
  const [issue] = error.issues
  if (issue?.code === 'custom') throw new UserError(issue.message)
  if (issue?.code === 'unrecognized_keys') throw new UserError(`The rule "${kind}" takes no "${issue.keys[0]}".`)
  const key = String(issue?.path[0] ?? 'rule')
  const given = written.get(key)
  const fault = given === undefined ? 'is missing' : `cannot be ${printJson(given)}`
  throw new UserError(`"${key}" ${fault}. ${FORM}`)
}

/** The ids under a list rule's `without`. */
export const absentIdsIn = (written: Json, lookUp: Lookup): string[] =>
  asArray(asObject(written).get('without')).map((id) => splice(asText(id), lookUp))

function placedAt([key, ...rest]: Address, value: Json): Json {
  if (key === undefined) return value
  const inner = placedAt(rest, value)
  return typeof key === 'string' ? new Map([[key, inner]]) : [...Array<Json>(key).fill(null), inner]
}

/** Another value of the same form, to stand where a session would have the recorded one. */
function unlike(value: Json): Json {
  if (isJsonNumber(value)) return { number: value.number.replace(/\d+/, '9009$&') }
  return typeof value === 'string' ? value.replace(/[\p{L}\p{N}]+/gu, '$&9009') : value
}

/** An operand with other values for its variables. The items that differ from the operand's are the run's own. */
export const unlinkedOf = (written: Json, lookUp: Lookup): Json => filled(written, (name) => unlike(lookUp(name)))

export interface Excepted extends Omit<Allowed, 'unlinked'> {
  unlinked: Json
  show(value: Json): string
}

/** How the value at an address differs from the wanted one, where no rule excuses it. */
export function missesExcept(
  wanted: Json,
  value: Json,
  address: Address,
  { rules, show, unlinked, ...rest }: Excepted,
): Miss[] {
  const isWhole = address[0] === 'whole'
  const documentOf = (one: Json): JsonObject => asObject(placedAt(address.slice(isWhole ? 1 : 0), one))
  const own = rules.map((rule) =>
    isWhole && 'path' in rule && rule.path.startsWith(WHOLE)
      ? { ...rule, path: `$${rule.path.slice(WHOLE.length)}` }
      : rule,
  )
  const shown = (side: { value: Json } | undefined): string => (side ? show(side.value) : 'nothing')
  const allowed = { ...rest, rules: own, unlinked: documentOf(unlinked) }
  return differencesUnder(allowed, documentOf(wanted), documentOf(value), isOfValue).map((found) => {
    const { kind, path, before, after, note } = found
    const why = kind === 'reordered' ? 'in another order' : note
    const came = why ? `${shown(after)} (${why})` : shown(after)
    return { path: isWhole ? WHOLE + path.slice(1) : path, before: shown(before), after: came }
  })
}
