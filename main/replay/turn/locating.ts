/** Says how to find a recorded value again in a new answer, whose lists may have gained, lost or moved items. */
import { type Address, printPath, type Segment, valueAt } from '@shared/diff/path'
import { literal, type Span, templateOf, VALUE } from '@shared/diff/template'
import { asArray, asObject, type Json, type JsonObject } from '@shared/json/value'
import type { ListSettings, Rule } from '@shared/replay'
import { literal as inScenario } from '@shared/scenario'
import { REDACTED } from '@shared/secrets'
import { textOf } from '../words'

const CONTEXT = 40
const PLAIN_KEY = /^[A-Za-z_]\w*$/
/** A text that may tell an item from its neighbours in any run. One with a date or an id in it may be new next time. */
const LASTING = /^(?!.*(?:\d[\d:/.-]{3}|\d[A-Za-z]|[A-Za-z]\d.*\d\d)).{1,200}$/

export interface Surroundings {
  document: JsonObject
  /** The rule that lets the items of the list at this address move, if there is one. */
  listRuleAt(address: Address): Rule | undefined
  /** Whether the value at this address is the same in every run, and no secret. */
  isLasting(address: Address): boolean
  /** The name of the variable that stands at this address, if it is for something that this run has made. */
  ownVariableAt(address: Address): string | undefined
  /** Whether the client has sent this text. */
  wasSent(text: string): boolean
  /** Learn has run, so a list that has no rule stays as it is. */
  isLearned: boolean
}

const settingsOf = (rule: Rule | undefined): ListSettings => (rule?.rule === 'list' ? rule : {})

/** A member that only this item has, and best one that the client gave it. `skipped` is what is being looked for. */
function identityOf(
  list: Address,
  at: number,
  skipped: Segment | undefined,
  around: Surroundings,
): Segment | undefined {
  const items = asArray(valueAt(around.document, list))
  const own = [...asObject(items[at])].flatMap(([key, value]) => {
    if (typeof value !== 'string' || key === skipped || !PLAIN_KEY.test(key)) return []
    const isOnly = items.every((item, other) => other === at || asObject(item).get(key) !== value)
    const isUsable = (around.wasSent(value) || LASTING.test(value)) && around.isLasting([...list, at, key])
    return isOnly && isUsable ? { key, value } : []
  })
  const sent = own.filter(({ value }) => around.wasSent(value))
  return (sent.length > 0 ? sent : own).sort((a, b) => b.value.length - a.value.length)[0]
}

/** How the item at this depth of an address is found again: by a member, or by its distance from the newest end. */
function positionOf(address: Address, depth: number, around: Surroundings): Segment {
  const list = address.slice(0, depth)
  const at = Number(address[depth])
  const isBlock = depth === 2 && address[0] === 'result' && address[1] !== 'structuredContent'
  if (isBlock) return at
  const rule = around.listRuleAt(list)
  const { newest, own = 0 } = settingsOf(rule)
  const fromEnd = at - asArray(valueAt(around.document, list)).length
  const byAge = newest === 'last' ? fromEnd : at
  const isOwn = newest === 'last' ? -fromEnd <= own : newest === 'first' && at < own
  if (isOwn || (around.isLearned && !rule)) return byAge
  return identityOf(list, at, address[depth + 1], around) ?? byAge
}

/** Whether the innermost item that holds a value is found by a text that the client gave it. */
export function isLookedUp(address: Address, around: Surroundings): boolean {
  const depth = address.findLastIndex((key) => typeof key === 'number')
  const position = depth === -1 ? undefined : positionOf(address, depth, around)
  return typeof position === 'object' && around.wasSent(position.value)
}

/** A filter for an item that holds a value of this run's own. Others may add items ahead of it. */
function ownFilterOf(list: Address, at: number, around: Surroundings): string | undefined {
  if (!around.listRuleAt(list)) return undefined
  const items = asArray(valueAt(around.document, list))
  for (const [key, value] of asObject(items[at])) {
    const name = PLAIN_KEY.test(key) ? around.ownVariableAt([...list, at, key]) : undefined
    if (name === undefined) continue
    const isOnly = items.every((item, other) => other === at || textOf(asObject(item).get(key)) !== textOf(value))
    if (isOnly) return typeof value === 'string' ? `[?@.${key} == '\${${name}}']` : `[?@.${key} == \${${name}}]`
  }
  return undefined
}

/** The end of a path as a scenario spells it, from the first `skipped` keys of an address on. */
export function pathEnd(address: Address, skipped: number, around: Surroundings): string {
  const parts = address.map((key, at) => {
    if (at < skipped) return ''
    const segment = typeof key === 'string' ? key : positionOf(address, at, around)
    if (typeof segment !== 'number') return inScenario(printPath([segment]).slice(1))
    return ownFilterOf(address.slice(0, at), Number(key), around) ?? `[${segment}]`
  })
  return parts.join('')
}

/** Whole words beside a value, up to the first that may be another next time. */
function contextOf(text: string, span: Span, blocked: Span[]): string {
  const from = blocked.reduce((most, { end }) => (end <= span.start ? Math.max(most, end) : most), 0)
  const to = blocked.reduce((least, { start }) => (start >= span.end ? Math.min(least, start) : least), text.length)
  const wideStart = Math.max(from, span.start - CONTEXT)
  const wideEnd = Math.min(to, span.end + CONTEXT)
  let lead = /[^\d\n]*$/.exec(text.slice(wideStart, span.start))?.[0] ?? ''
  let trail = /^[^\d\n]*/.exec(text.slice(span.end, wideEnd))?.[0] ?? ''
  const opens = lead.length === span.start && !/^(?:…|\.\.\.)/.test(lead)
  // A part of a word is no context, and the width of a table's column may change.
  if (!opens && text[span.start - lead.length - 1] !== '\n') lead = lead.replace(/^\p{L}+/u, '')
  if (span.end + trail.length < text.length && text[span.end + trail.length] !== '\n')
    trail = trail.replace(/\p{L}+$/u, '')
  const start = opens && !/ {2}/.test(lead) ? lead : `…${lead.replace(/^.* {2}/, '')}`
  const isEnd = span.end + trail.length === text.length && trail === ''
  return `${literal(start)}${VALUE}${literal(trail.replace(/ {2}.*$/, '').trimEnd())}${isEnd ? '' : '…'}`
}

export interface Form {
  value?: string
  template?: string
  match?: number
}

/** `given` is a link's own form, which is kept if it finds the value. `blocked` are the text's secrets and holes. */
export function formInText(text: string, span: Span, given: Form, blocked: Span[], listRule: Rule | undefined): Form {
  const value = given.value?.replace(new RegExp(REDACTED, 'g'), '{nonspace}')
  if (span.end - span.start === text.length) return { value }
  const { newest, own } = settingsOf(listRule)
  const ofLink = given.template?.replace(new RegExp(REDACTED, 'g'), '{nonspace}')
  const templates = [ofLink ?? [], contextOf(text, span, blocked), `…${VALUE}…`].flat()
  const forms = templates.flatMap((template): Form[] => {
    const matches = templateOf({ rule: 'link', value, template }).matchesIn(text)
    const at = matches.findIndex(({ start, end }) => start === span.start && end === span.end)
    if (at === -1) return []
    const match = newest === 'last' ? at - matches.length : at + 1
    return [{ value, template, match: matches.length > 1 || (newest && own) ? match : undefined }]
  })
  const isByPlace = listRule === undefined || (newest !== undefined && own !== undefined)
  const [first = { value, template: templates[0] }] = forms
  return isByPlace ? first : (forms.find(({ match }) => match === undefined) ?? first)
}

/** A value that holds only this one, at the end of these keys. */
export const nested = ([key, ...rest]: Address, value: Json): Json => {
  if (key === undefined) return value
  return typeof key === 'string' ? new Map([[key, nested(rest, value)]]) : [nested(rest, value)]
}
