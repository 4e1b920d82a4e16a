/**
 * What a session's rules know of its secrets, said without them: the shape of each mark, and templates that quote no
 * part of a secret.
 */
import { finder } from '@shared/diff/jsonpath'
import { type Address, childrenOf } from '@shared/diff/path'
import { isHolePiece, literal, piecesOf, type Span, templateOf, VALUE, wholeMatch } from '@shared/diff/template'
import { asString, isJsonNumber, type Json } from '@shared/json/value'
import type { MarkShapes, Rule } from '@shared/replay'
import { markedType, REDACTED } from '@shared/secrets'
import { append } from '../util/append'
import { type MarkSpan, spansUnder } from './marks'
import { shapeOfSecret } from './shapes'

/** A secret that is new on every run may begin with `sk_live_` or `v1.`. A longer run may be a part that is not new. */
const FORMAT_WORD = /^(?:[A-Za-z]{1,8}|[A-Za-z\d]{1,3})$/

type TextRule = Extract<Rule, { rule: 'template' | 'link' }>
type Part = Span & { written: string }

/** One answer as the rules see it, before and after it was redacted. */
export interface AnswerPair {
  original: Json
  redacted: Json
  isFor(rule: Rule): boolean
}

interface SecretText {
  text: string
  secrets: MarkSpan[]
  /** The holes that the rules have in it. */
  holes: Part[]
}

const overlap = (a: Span, b: Span): boolean => a.start < b.end && b.start < a.end
const holds = (outer: Span, inner: Span): boolean => outer.start <= inner.start && inner.end <= outer.end

/** By their addresses, the strings and numbers that have lost a secret. */
function secretTexts(original: Json, redacted: Json, address: Address, found: Map<string, SecretText>): void {
  const others = childrenOf(redacted)
  childrenOf(original).forEach(([key, child], at) =>
    secretTexts(child, others[at]?.[1] ?? null, [...address, key], found),
  )
  const text = isJsonNumber(original) ? original.number : asString(original)
  if (text === undefined || typeof redacted !== 'string' || text === redacted) return
  const [mark] = REDACTED.exec(redacted) ?? []
  const all = mark && markedType(redacted) ? [{ mark, start: 0, end: text.length }] : spansUnder(redacted, text)
  // A session that was exported before has marks of its own.
  const secrets = all?.filter(({ start, end }) => !REDACTED.test(text.slice(start, end)))
  if (secrets?.length) found.set(address.join('\0'), { text, secrets, holes: [] })
}

/** A span of a text as a template, with these parts in it written as they say. */
function written(text: string, { start, end }: Span, parts: Part[]): string {
  let result = ''
  let done = start
  for (const part of parts.filter((one) => holds({ start, end }, one)).sort((a, b) => a.start - b.start)) {
    if (part.start < done) continue
    result += literal(text.slice(done, part.start)) + part.written
    done = part.end
  }
  return result + literal(text.slice(done, end))
}

/** A hole for each run of a secret that is in no hole yet, and is more than its format. */
function hiddenRuns(text: string, secret: Span, holes: Part[]): Part[] {
  let rest = text.slice(secret.start, secret.end)
  for (const hole of holes.filter((one) => overlap(one, secret))) {
    const start = Math.max(0, hole.start - secret.start)
    const end = Math.min(rest.length, hole.end - secret.start)
    rest = rest.slice(0, start) + ' '.repeat(end - start) + rest.slice(end)
  }
  return Array.from(rest.matchAll(/[\p{L}\p{N}]+/gu))
    .filter(([run]) => !FORMAT_WORD.test(run))
    .map(({ index, 0: run }) => ({
      start: secret.start + index,
      end: secret.start + index + run.length,
      written: '{word}',
    }))
}

/** Notes a rule's holes in a text. Gives the rule anew if it quotes a secret of that text. */
function applyRule(rule: TextRule, { text, secrets, holes: allHoles }: SecretText): TextRule | undefined {
  if (rule.template === undefined && !('value' in rule)) return undefined
  const template = templateOf(rule)
  const [, opening = '', body = '', closing = ''] = /^(…|\.\.\.)?([^]*?)(…|\.\.\.)?$/.exec(rule.template ?? VALUE) ?? []
  const pieces = piecesOf(body)
  const lengthOf = (some: string[]): number => some.join('').replaceAll('{{', '{').length
  const lead = lengthOf(pieces.slice(0, pieces.findIndex(isHolePiece)))
  const trail = lengthOf(pieces.slice(pieces.findLastIndex(isHolePiece) + 1))
  const hasPlainContext = rule.rule === 'template' || pieces.filter(isHolePiece).length === 1
  let changed: TextRule | undefined
  for (const match of template.matchesIn(text, rule.match)) {
    const holes = match.holes
    allHoles.push(...holes)
    const quoted = { start: match.start - lead, end: match.end + trail }
    const touched = secrets.filter((secret) => overlap(secret, quoted))
    const beside = touched.filter((secret) => !holes.some((hole) => overlap(hole, secret)))
    const hidden = [
      ...beside.map(({ start, end, mark }) => ({ start, end, written: mark })),
      ...touched.filter((secret) => !beside.includes(secret)).flatMap((secret) => hiddenRuns(text, secret, holes)),
    ].filter((part) => overlap(part, quoted))
    if (changed || hidden.length === 0 || !hasPlainContext) continue
    // Half a secret has no mark, so the context takes all of it.
    const start = hidden.reduce((least, part) => Math.min(least, part.start), quoted.start)
    const end = hidden.reduce((most, part) => Math.max(most, part.end), quoted.end)
    const core = written(text, match, [...holes, ...hidden])
    const inner = { start: match.start, end: match.end, written: rule.rule === 'link' ? VALUE : core }
    const outer = hidden.filter((part) => !overlap(part, match))
    const whole = `${opening}${written(text, { start, end }, [inner, ...outer])}${closing}`
    changed = whole === VALUE ? { ...rule } : { ...rule, template: whole }
    if (changed.rule === 'link' && changed.value !== undefined) changed.value = core
    if (start < quoted.start || end > quoted.end) changed.match = undefined
  }
  return changed
}

/** The shape that the rules give a secret, if their holes are in it. */
function learnedShape({ text, holes }: SecretText, secret: Span): string | undefined {
  const own = holes.filter((hole) => holds(secret, hole))
  if (own.length === 0) return undefined
  const shape = written(text, secret, [...own, ...hiddenRuns(text, secret, own)])
  return wholeMatch(shape, text.slice(secret.start, secret.end)) ? shape : undefined
}

/** The rules keep their places in the list. One that quotes no secret is the same object. */
export function markRules(given: Rule[], answers: Iterable<AnswerPair>): { rules: Rule[]; marks: MarkShapes } {
  const rules = [...given]
  const learned = new Map<string, string[]>()
  const guessed = new Map<string, Array<string | undefined>>()
  for (const { original, redacted, isFor } of answers) {
    const texts = new Map<string, SecretText>()
    secretTexts(original, redacted, [], texts)
    if (texts.size === 0) continue
    const find = finder(original)
    given.forEach((rule, at) => {
      if ((rule.rule !== 'template' && rule.rule !== 'link') || !isFor(rule)) return
      for (const { address } of find(rule.path)) {
        const text = texts.get(address.join('\0'))
        const changed = text && applyRule(rule, text)
        if (changed && rules[at] === rule) rules[at] = changed
      }
    })
    for (const text of texts.values()) {
      for (const secret of text.secrets) {
        const shape = learnedShape(text, secret)
        if (shape !== undefined) append(learned, secret.mark, shape)
        else append(guessed, secret.mark, shapeOfSecret(text.text.slice(secret.start, secret.end)))
      }
    }
  }
  const marks: MarkShapes = {}
  for (const [mark, shapes] of [...guessed, ...learned])
    if (shapes.every((shape) => shape !== undefined)) marks[mark] = [...new Set(shapes)]
  return { rules, marks }
}
