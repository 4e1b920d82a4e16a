/** A step that expects an error must not get it from a misspelt name. */
import { type JsonText, member, stringAt } from '@shared/json/text'
import { type Json, parseJson } from '@shared/json/value'
import { unknownWord } from '@shared/nearest'
import { escapeRegExp } from '@shared/regexp'
import type { ListCache } from '../client/list-cache'
import type { Reply } from '../protocol/reply'
import { type Unlisted, unlistedIn } from '../run/unlisted'
import type { WrittenStep } from './file/model'
import { asText, type Lookup, splice } from './file/variables'

const METHOD_NOT_FOUND = '-32601'
const KIND_BY_METHOD = new Map<string, 'tool' | 'prompt'>([
  ['tools/call', 'tool'],
  ['prompts/get', 'prompt'],
])

export interface Refused {
  method: string
  params: JsonText | undefined
  reply: Reply | undefined
}

/** An expectation that spells out the name, or says that such a thing is unknown, is about that very refusal. */
function isExpected({ kind, name }: Unlisted, { expectations }: WrittenStep): boolean {
  const unknown = String.raw`(?:unknown|no such|unrecogni[sz]ed) ${kind}|${kind}\b.{0,80}\bnot found`
  const spelt = kind === 'method' ? METHOD_NOT_FOUND : escapeRegExp(name)
  const pattern = new RegExp(String.raw`(?<![\w-])${spelt}(?![\w-])`)
  const isTold = (operand: Json): boolean =>
    pattern.test(asText(operand)) || new RegExp(unknown, 'i').test(asText(operand))
  return expectations.some((one) => 'path' in one && one.kind !== 'type' && !one.isNegated && isTold(one.operand))
}

/** Why the error that a step expected may have come by accident. */
export function accidentsOf(step: WrittenStep, call: Refused, lists: ListCache, lookUp: Lookup): string[] {
  if (step.unlisted === true) return []
  const { method, params, reply } = call
  const kind = KIND_BY_METHOD.get(method)
  const subject = stringAt(params, 'name')
  const found: Unlisted[] = []
  if (kind && subject !== undefined) {
    const problem = lists.problem(`${kind}s`)
    const args = parseJson(member(params, 'arguments') ?? '{}')
    found.push(...unlistedIn(kind, subject, args, lists.items(`${kind}s`)))
    if (problem && found[0]?.kind === kind && step.unlisted.length === 0)
      return [`The error may come of a misspelt name, because the ${kind}s could not be listed. ${problem}`]
  } else if (step.action === 'request' && reply && 'error' in reply && member(reply.error, 'code') === METHOD_NOT_FOUND)
    found.push({ kind: 'method', name: method, known: [] })

  const meant = step.unlisted.map((name) => splice(name, lookUp))
  const describe = ({ kind: own, name, known }: Unlisted): string => {
    const what = own === 'argument' ? `argument of ${subject}` : `${own} of the server`
    return `${unknownWord(what, name, known)} That alone may have caused the error. If you mean it, add "unlisted: ${name}" to the step.`
  }
  const slips = found.filter((one) => !meant.includes(one.name) && !isExpected(one, step)).map(describe)
  const stale = meant.filter((name) => !found.some((one) => one.name === name))
  return [
    ...new Set(slips),
    ...stale.map((name) => `"unlisted" has "${name}", but the step sends no unlisted name like it.`),
  ]
}
