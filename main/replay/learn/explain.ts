/** Puts what Learn offers in plain words, with each value in its place in the recorded answer, and with no secret. */
import { type Address, isWithin, valueAt } from '@shared/diff/path'
import type { Span } from '@shared/diff/template'
import { oneLine } from '@shared/format'
import { quote } from '@shared/json/text'
import { asObject, isJsonObject, type Json, type JsonObject, printJson, tryParseJson } from '@shared/json/value'
import type { Caveat, Learned, RuleExplanation } from '@shared/replay'
import { stepTitle } from '@shared/replay-words'
import { explainRule } from '@shared/rule-words'
import { REDACTED } from '@shared/secrets'
import type { Redactor } from '../../redact/redactor'
import type { SessionSteps, Step } from '../../session/step'
import { CONNECTION, handshakeOf } from '../connection'
import { documentOf, requestOf } from '../document'
import type { Run } from '../run'
import { folded, twinsIn } from '../twins'
import { cut, textOf } from '../words'
import { missedBy } from './damage'
import type { Offer } from './proposal'

const CONTEXT_LENGTH = 40
const LONGEST_VALUE = 80
/** Beyond so many rules, only the first of each kind is tried on damaged answers. */
const MOST_TRIED = 200

type Excerpt = RuleExplanation['excerpt']
type Hide = (text: string) => string

const clipped = (text: string): string => (text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text)

function trimmed({ before, value, after }: Excerpt): Excerpt {
  const lead = before.slice(before.lastIndexOf('\n') + 1)
  const [trail = ''] = after.split('\n', 1)
  return {
    before: lead.length > CONTEXT_LENGTH ? `…${lead.slice(-CONTEXT_LENGTH)}` : lead,
    value: clipped(value),
    after: trail.length > CONTEXT_LENGTH ? `${trail.slice(0, CONTEXT_LENGTH)}…` : trail,
  }
}

/** A member stands among the short members beside it, which say whose it is. */
function excerptOf(document: Json, address: Address, span: Span | undefined): Excerpt {
  const key = address.at(-1)
  const value = valueAt(document, address) ?? null
  const text = typeof value === 'string' ? value : printJson(value)
  const { start, end } = span ?? { start: 0, end: text.length }
  const inner = { before: text.slice(0, start), value: text.slice(start, end), after: text.slice(end) }
  if (typeof key !== 'string' || key === 'text') return trimmed(inner)
  const members = [...asObject(valueAt(document, address.slice(0, -1)))]
  const at = members.findIndex(([name]) => name === key)
  const write = (some: typeof members): string[] =>
    some.map(([name, own]) => `${quote(name)}: ${Array.isArray(own) || isJsonObject(own) ? '…' : printJson(own)}`)
  const mark = typeof value === 'string' ? '"' : ''
  return trimmed({
    before: [
      ...write(members.slice(Math.max(0, at - 1), Math.max(0, at))),
      `${quote(key)}: ${mark}${inner.before}`,
    ].join(', '),
    value: inner.value,
    after: [inner.after + mark, ...write(members.slice(at + 1, at + 2))].join(', '),
  })
}

function subjectOf({ address, rule, span }: Offer, document: JsonObject): string {
  const key = address.findLast((segment) => typeof segment === 'string')
  const isPart =
    span !== undefined && cut(textOf(valueAt(document, address)) ?? '', span) !== textOf(valueAt(document, address))
  if (key === 'text' || key === 'structuredContent' || key === 'content') {
    const name = typeof valueAt(document, address) === 'string' ? 'text' : 'answer'
    return isPart ? `This part of the ${name}` : `The ${name}`
  }
  const position = address.at(-2)
  const isEach = 'path' in rule && rule.path.includes('[*]')
  const whose = isEach ? ' of each item' : ` of item ${Number(position) + 1}`
  const name = `${quote(String(key))}${typeof position === 'number' ? whose : ''}`
  return isPart ? `This part of ${name}` : name
}

/** The answer is redacted whole, since a secret may be known only by what stands around it. */
function placeOf(
  { address, span, seen }: Offer,
  recorded: Json,
  redacted: Json,
  hide: Hide,
): Pick<RuleExplanation, 'excerpt' | 'seen'> {
  const plain = valueAt(recorded, address)
  const hidden = valueAt(redacted, address)
  const shown = [...new Set(seen.map((text) => clipped(hide(text))))]
  if (plain === undefined) return { excerpt: { before: '', value: '(absent)', after: '' }, seen: [] }
  if (hidden === undefined) return { excerpt: { before: '', value: '(a secret)', after: '' }, seen: [] }
  if (printJson(plain) === printJson(hidden) && !REDACTED.test(textOf(plain) ?? ''))
    return { excerpt: excerptOf(redacted, address, span), seen: shown }
  const value = span && cut(textOf(plain) ?? '', span)
  const start = value ? (textOf(hidden)?.indexOf(value) ?? -1) : -1
  if (!value || start === -1 || value.length < 4) return { excerpt: excerptOf(redacted, address, undefined), seen: [] }
  return { excerpt: excerptOf(redacted, address, { start, end: start + value.length }), seen: shown }
}

function answerOf(step: Step, recording: SessionSteps, run: Run): JsonObject {
  return step === CONNECTION ? handshakeOf(recording.greeting, false) : documentOf(step.method, step, run.comparer.view)
}

/** `run` is the last of Learn's runs. */
export async function explainOffers(
  offers: Offer[],
  run: Run,
  redactor: Redactor,
): Promise<Pick<Learned, 'explanations' | 'caveats'>> {
  if (offers.length === 0) return { explanations: [], caveats: [] }
  const { recording } = run
  const hide: Hide = (text) => redactor.text(text)
  const answers = new Map<Step, [recorded: JsonObject, redacted: Json]>()
  const withRedacted = (plain: JsonObject): [JsonObject, Json] => [plain, tryParseJson(hide(printJson(plain))) ?? null]
  const missesByKind = new Map<string, ReturnType<typeof missedBy>>()
  const caveats: Caveat[] = []

  const explanations = offers.map((offer, number): RuleExplanation => {
    const { rule, steps, address, expiry } = offer
    const [step] = steps
    if (!answers.has(step)) answers.set(step, withRedacted(answerOf(step, recording, run)))
    const isOfRequest = rule.rule === 'unrelated'
    const [recorded, redacted] = isOfRequest ? withRedacted(requestOf(step.params)) : answers.get(step)!
    const twins = twinsIn(recorded).filter(({ text }) => !isWithin(address, text))
    const kind =
      number < MOST_TRIED
        ? String(number)
        : `${rule.rule} ${'template' in rule ? rule.template?.replace(/[\d.]/g, '') : ''}`
    const missed = isOfRequest ? [] : (missesByKind.get(kind) ?? missedBy(offer, folded(recorded, twins), recording))
    missesByKind.set(kind, missed)

    const subject = hide(subjectOf(offer, recorded))
    const place = placeOf(offer, recorded, redacted, hide)
    const named =
      subject.startsWith('This part') && place.excerpt.value !== ''
        ? `${subject} (${oneLine(place.excerpt.value, 40)})`
        : subject
    const gross = missed.filter(({ isGross }) => isGross).map(({ name }) => name)
    const loose = `${named} varies so much that no rule is both stable and sharp: ${gross.join(' or ')} would pass.`
    if (gross.length > 0) caveats.push({ step: step.number, kind: 'loose', message: loose })
    if (expiry) caveats.push({ step: step.number, kind: 'expires', message: `${named} ${hide(expiry)}.` })
    return {
      step: step.number,
      title: hide(stepTitle(step)),
      steps: steps.length,
      sentence: hide(explainRule(rule, subject)),
      ...place,
      misses: missed.map(({ name }) => name),
    }
  })
  return { explanations, caveats }
}
