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
import { replaceSpans } from '../secrets/secret-set'
import { append } from '../util/append'
import { type MarkSpan, spansUnder } from './marks'
import { holds, overlap, type Part, partsForSecret, type PlacedHole, unionOf } from './secret-holes'
import { shapeOfSecret } from './shapes'

/** In a regex: an escape, a class, a count, or else a run of letters and digits that stands for itself. */
const REGEX_PIECES = /\\.|\[(?:\\.|[^\]\\])*\]|\{[\d,]*\}|([A-Za-z\d]+)/g
const SHORTEST_QUOTED = 3
const LABEL = /(?:(?<![\p{L}\p{N}])\p{L}{1,24})?[^\p{L}\p{N}\n]{1,4}$/u
const LONGEST_LABEL = 30

type TextRule = Extract<Rule, { rule: 'template' | 'link' }>

/** What a template does with a secret beside its holes: it has its mark there, or it stops short of it. */
export type Beside = 'mark' | 'cut'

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
  holes: PlacedHole[]
}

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

export function secretsAt({ original, redacted }: AnswerPair, address: Address): Span[] {
  const texts = new Map<string, SecretText>()
  secretTexts(original, redacted, [], texts)
  return texts.get(address.join('\0'))?.secrets ?? []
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

/** Where a rule cannot be laid over a text, each run of it goes that the text has only in a secret. */
function withoutQuotedRuns(rule: Rule, { text, secrets }: SecretText): Rule | undefined {
  const blanks = secrets.map((secret) => ({ ...secret, found: ' ' }))
  const rest = replaceSpans(text, blanks, (blank) => blank)
  const isQuoted = (run = ''): boolean => run.length >= SHORTEST_QUOTED && text.includes(run) && !rest.includes(run)
  const inTemplate = (template: string): string =>
    piecesOf(template)
      .map((piece) =>
        isHolePiece(piece) ? piece : piece.replace(/[\p{L}\p{N}]+/gu, (run) => (isQuoted(run) ? '{word}' : run)),
      )
      .join('')
  const inPattern = (pattern: string): string =>
    pattern.replace(REGEX_PIECES, (piece, run?: string) =>
      isQuoted(run) ? String.raw`(?:\w{${piece.length}})` : piece,
    )
  const changed = {
    ...rule,
    ...('template' in rule && rule.template !== undefined && { template: inTemplate(rule.template) }),
    ...('value' in rule && rule.value !== undefined && { value: inTemplate(rule.value) }),
    ...('pattern' in rule && { pattern: inPattern(rule.pattern) }),
  }
  return JSON.stringify(changed) === JSON.stringify(rule) ? undefined : changed
}

/** Where a secret has swallowed a template's context, the label before it and the sign after it take that place. */
function withContext({ start, end }: Span, match: Span, core: Span, { text, secrets }: SecretText): Span {
  const label =
    start === core.start && start < match.start
      ? LABEL.exec(text.slice(Math.max(0, start - LONGEST_LABEL), start))?.[0]
      : ''
  const sign = end === core.end && end > match.end ? /^[^\p{L}\p{N}]/u.exec(text.slice(end, end + 2))?.[0] : ''
  const ahead = { start: start - (label?.length ?? 0), end: start }
  const behind = { start: end, end: end + (sign?.length ?? 0) }
  const free = [ahead, behind].filter((span) => !secrets.some((secret) => overlap(secret, span)))
  return unionOf({ start, end }, free)
}

/** A template with less context may match in more places, of which only the old ones are meant. */
function numbered(rule: TextRule, text: string, wanted: Span[]): TextRule {
  const matches = templateOf(rule).matchesIn(text)
  const match = matches.flatMap((found, at) => (wanted.some((span) => overlap(span, found)) ? at + 1 : []))
  return { ...rule, match: match.length === matches.length || match.length === 0 ? undefined : match }
}

/** Notes a rule's holes in a text. Gives the rule anew if it quotes a secret of that text. */
function applyRule(rule: TextRule, secretText: SecretText, beside: Beside): Rule | undefined {
  if (rule.template === undefined && !('value' in rule)) return undefined
  const { text, secrets } = secretText
  const [, opening = '', body = '', closing = ''] = /^(…|\.\.\.)?([^]*?)(…|\.\.\.)?$/.exec(rule.template ?? VALUE) ?? []
  const pieces = piecesOf(body)
  const lengthOf = (some: string[]): number => some.join('').replaceAll('{{', '{').length
  const lead = lengthOf(pieces.slice(0, pieces.findIndex(isHolePiece)))
  const trail = lengthOf(pieces.slice(pieces.findLastIndex(isHolePiece) + 1))
  const hasPlainContext = rule.rule === 'template' || pieces.filter(isHolePiece).length === 1
  const matches = templateOf(rule).matchesIn(text, rule.match)
  for (const { holes } of matches) secretText.holes.push(...holes)
  if (matches.length === 0 || !hasPlainContext) return withoutQuotedRuns(rule, secretText)

  for (const match of matches) {
    const { holes } = match
    const quoted = { start: match.start - lead, end: match.end + trail }
    const kept = { ...quoted }
    const hidden: Part[] = []
    for (const secret of secrets.filter((one) => overlap(one, quoted))) {
      // A link that carries only a part of a secret must go on carrying just that.
      const keepsHoles = rule.rule === 'link' && !holds(match, secret)
      if (holes.some((hole) => overlap(hole, secret))) hidden.push(...partsForSecret(text, secret, holes, keepsHoles))
      else if (beside === 'mark') hidden.push({ ...secret, written: secret.mark })
      else if (secret.end <= match.start) kept.start = Math.max(kept.start, secret.end)
      else if (secret.start >= match.end) kept.end = Math.min(kept.end, secret.start)
      else hidden.push(...partsForSecret(text, secret, []))
    }
    const parts = hidden.filter((part) => overlap(part, kept))
    if (parts.length === 0 && holds(kept, quoted)) continue
    // Half a secret has no mark, so the context takes all of it.
    const inner = parts.filter((part) => overlap(part, match))
    const coreSpan = unionOf(match, inner)
    const span = withContext(unionOf(kept, parts), match, coreSpan, secretText)
    const core = written(text, coreSpan, [...inner, ...holes])
    const middle = written(text, span, [{ ...coreSpan, written: rule.rule === 'link' ? VALUE : core }, ...parts])
    const ahead = span.start === quoted.start || span.start > 0 ? opening : ''
    const behind = span.end === quoted.end || span.end < text.length ? closing : ''
    const whole = `${span.start > quoted.start ? '…' : ahead}${middle}${span.end < quoted.end ? '…' : behind}`
    const changed = whole === VALUE ? { ...rule } : { ...rule, template: whole }
    if (changed.rule === 'link' && changed.value !== undefined) changed.value = core
    if (!parts.some((part) => REDACTED.test(part.written))) return numbered(changed, text, matches)
    return holds(quoted, span) ? changed : { ...changed, match: undefined }
  }
  return undefined
}

/** The shape that the rules give a secret, if their holes are in it. */
function learnedShape({ text, holes }: SecretText, secret: Span): string | undefined {
  const own = holes.filter((hole) => holds(secret, hole))
  if (own.length === 0) return undefined
  const shape = written(text, secret, [...partsForSecret(text, secret, own), ...own])
  return wholeMatch(shape, text.slice(secret.start, secret.end)) ? shape : undefined
}

/** The rules keep their places in the list. One that quotes no secret is the same object. */
export function markRules(
  given: Rule[],
  answers: Iterable<AnswerPair>,
  beside: Beside = 'mark',
): { rules: Rule[]; marks: MarkShapes } {
  const rules = [...given]
  const learned = new Map<string, string[]>()
  const guessed = new Map<string, Array<string | undefined>>()
  for (const { original, redacted, isFor } of answers) {
    const texts = new Map<string, SecretText>()
    secretTexts(original, redacted, [], texts)
    if (texts.size === 0) continue
    const find = finder(original)
    given.forEach((rule, at) => {
      if ((rule.rule !== 'template' && rule.rule !== 'link' && rule.rule !== 'regex') || !isFor(rule)) return
      for (const { address } of find(rule.path)) {
        const text = texts.get(address.join('\0'))
        if (!text) continue
        const changed = rule.rule === 'regex' ? withoutQuotedRuns(rule, text) : applyRule(rule, text, beside)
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
