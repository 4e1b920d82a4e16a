/**
 * An export has marks in the place of its secrets. In a run, each mark takes the first value that stands in its place
 * and has its shape. With these values put in, the export is compared as its session would be, under the same rules.
 */
import { diff, type Difference, exactOptions } from '@shared/diff/diff'
import { fitsHole } from '@shared/diff/holes'
import { finder } from '@shared/diff/jsonpath'
import { type Address, eachLeaf, valueAt } from '@shared/diff/path'
import { literal, type Span, wholeMatch } from '@shared/diff/template'
import { type JsonText, quote } from '@shared/json/text'
import { asObject, type Json, type JsonObject, parseJson, printJson, tryParseJson } from '@shared/json/value'
import type { MarkShapes, Rule } from '@shared/replay'
import { fitsMark, isSecretName, markedType, REDACTED } from '@shared/secrets'
import { isKey, isLost, spansUnder, variableOfMark } from '../redact/marks'
import { findInAnyEncoding, readingsOf } from '../secrets/encodings'
import type { Seen } from './document'
import { type Filled, fillMarks, type MarkPlace } from './mark-places'
import type { RuleEntry } from './rules'
import { type Mark, PLACEHOLDERS, type Side, type Sides } from './side'
import { cut, isUnique, textOf } from './words'

const MARKS = new RegExp(REDACTED, 'g')
/** Under these rules, the items of a list may move. */
const MOVING: Array<Rule['rule']> = ['unordered', 'grows', 'list']
const SHORTEST_DISTINCT = 16

const bare = (mark: string): string => mark.replace(/:\w+$/, '')
const spelt = (value: Json): string => textOf(value) ?? printJson(value)

/** Whether a text is a secret in some encoding, or base64 that holds it. */
function encodes(text: string, secret: string): boolean {
  const spellings = [...readingsOf(secret), secret.replaceAll(' ', '+')]
  const spansIn = (reading: string): Array<Span & { found: string }> =>
    spellings
      .filter((spelling) => spelling !== '' && reading.includes(spelling))
      .map((found) => ({ start: reading.indexOf(found), end: reading.indexOf(found) + found.length, found }))
  return findInAnyEncoding(text, spansIn).some(({ start, end }) => end - start === text.length)
}

const isOneSecret = (a: string, b: string): boolean => a === b || encodes(a, b) || encodes(b, a)

const hasShape = (shape: string, text: string): boolean =>
  wholeMatch(shape, text)?.holes.every((hole) => fitsHole(hole, cut(text, hole), undefined)) ?? false

/** Two documents with their marks filled in. */
export interface Revealed {
  before: JsonObject
  after: JsonObject
  rules: RuleEntry[]
  /** Notes where the marks were. This comes after the rules, whose holes may hold a secret. */
  mark(sides: Sides): void
  /** Says why a secret is among these differences, since a report does not show it. */
  explain(differences: Difference[]): string | undefined
}

/** What the marks of an export stand for in one run. */
export class Marks {
  /** The secrets that the run was given. Each may stand in the place of any mark, whatever its shape. */
  private given: string[] = []
  /** The values that stood in the place of a mark, and could not be its value. */
  readonly refused = new Set<string>()
  /** The marks whose shape a value did not have. */
  readonly outgrown = new Set<string>()
  /** The marks that an answer should have given a value, and did not. */
  readonly missed = new Set<string>()
  /** By the mark, without its type. */
  readonly values = new Map<string, Json>()
  private readonly markByValue = new Map<string, string>()

  constructor(private readonly shapes: MarkShapes = {}) {}

  /** What was sent in the place of a mark is its value from now on. */
  takeSent(recorded: JsonText | undefined, { params: sent, secrets }: Seen): void {
    this.given = secrets ?? this.given
    if (sent === undefined || !recorded || !REDACTED.test(recorded)) return
    const choose = ({ mark, value }: MarkPlace): undefined => {
      if (value !== undefined && value !== '' && !this.agrees(mark, value)) this.values.set(bare(mark), value)
    }
    fillMarks(parseJson(recorded), tryParseJson(sent), { choose })
  }

  /** A message for the server. A mark that has no value yet takes that of its variable in `env`, if that is set. */
  fill(message: JsonText, env: NodeJS.ProcessEnv): JsonText {
    if (!REDACTED.test(message)) return message
    const choose = ({ mark }: MarkPlace): Json | undefined => {
      const value = this.values.get(bare(mark)) ?? env[variableOfMark(bare(mark))]
      if (value === undefined || (markedType(mark) ?? 'string') === 'string') return value && spelt(value)
      return typeof value === 'string' ? tryParseJson(value) : value
    }
    return printJson(fillMarks(parseJson(message), undefined, { choose })[0])
  }

  /** A rule that names a secret, in its path or beside its hole, with this run's. */
  private inRule(rule: Rule): Rule {
    const filled = (text: string, escape: (secret: string) => string): string =>
      text.replace(MARKS, (mark) => escape(spelt(this.values.get(mark) ?? mark)))
    const inPath = (secret: string): string => quote(secret).slice(1, -1).replaceAll('\\"', '"').replaceAll("'", "\\'")
    return {
      ...rule,
      ...('path' in rule && { path: filled(rule.path, inPath) }),
      ...('template' in rule && rule.template !== undefined && { template: filled(rule.template, literal) }),
    }
  }

  /** Whether two values are the same but for what the marks of either could stand for. */
  readonly areAlike = (a: Json, b: Json): boolean => this.standsFor(a, b) || new Marks().standsFor(b, a)

  /** Whether two calls have the same params but for their marks. */
  areOneRequest(a: JsonText = '{}', b: JsonText = '{}'): boolean {
    return diff(parseJson(a), parseJson(b), { ...exactOptions(), isAlike: this.areAlike }).length === 0
  }

  /** Either side may be the redacted one. The marks of a second export are its own, and have no shapes. */
  reveal(recorded: JsonObject, now: JsonObject, entries: RuleEntry[]): Revealed {
    const complaints = new Map<string, string>()
    const whys: Array<Mark['why']> = []
    const find = finder(recorded)
    const moving = new Set(
      entries
        .flatMap(({ rule }) => ('path' in rule && MOVING.includes(rule.rule) ? find(rule.path) : []))
        .map((at) => at.value),
    )
    const options = { ...exactOptions(), isAlike: this.areAlike }
    const [before, filled] = fillMarks(recorded, now, {
      mayMove: (list) => moving.has(list) && REDACTED.test(printJson(list)),
      distance: (item, other) => diff(item, other, options).length,
      choose: (place, address) => {
        const { by, why, complaint } = this.choose(place)
        if (complaint) complaints.set(address.join('\0'), complaint)
        if (by !== undefined) whys.push(why)
        return by
      },
    })
    const second = new Marks()
    const [after, filledAfter] = fillMarks(now, before, { choose: (place) => second.choose(place).by })
    return {
      before: asObject(before),
      after: asObject(after),
      rules: entries.map((entry) => ({ ...entry, rule: this.inRule(entry.rule) })),
      mark: (sides) => {
        filled.forEach((place, at) => markFilled(place, whys[at]!, sides.before, sides.after))
        for (const place of filledAfter) markFilled(place, 'redaction', sides.after, sides.before)
      },
      explain: (differences) =>
        differences.map(({ beforeAt }) => beforeAt && complaints.get(beforeAt.join('\0'))).find(Boolean),
    }
  }

  private agrees(mark: string, value: Json): boolean {
    const known = this.values.get(bare(mark))
    return known !== undefined && isOneSecret(spelt(known), spelt(value))
  }

  /** Why a value cannot be what a mark stands for, if it cannot. It is blank where the difference itself shows why. */
  private objection({ mark, value, isPart }: MarkPlace): string | undefined {
    if (value === undefined || (!isPart && !fitsMark(mark, value))) return ''
    const name = bare(mark)
    const text = textOf(value)
    if (text !== undefined && isLost(text)) return ''
    if (this.values.has(name))
      return this.agrees(mark, value) ? undefined : `${name} is one secret in the session, and has another value here.`
    // A rule's hole has been checked by its rule.
    if (text === undefined || REDACTED.test(text) || text.search(PLACEHOLDERS) !== -1) return undefined
    const other = this.markByValue.get(text)
    const shapes = this.shapes[name]
    const isShaped = shapes?.some((shape) => hasShape(shape, text)) ?? true
    if ((other === undefined && isShaped) || this.isGiven(text)) return undefined
    if (other !== undefined) return `${other} and ${name} are two secrets in the session, and have one value now.`
    return `The value in the place of ${name} does not have its shape, ${shapes?.join(' or ')}.`
  }

  private isGiven(text: string): boolean {
    return this.given.some((secret) => isOneSecret(secret, text))
  }

  private choose(place: MarkPlace): { by: Json | undefined; why: Mark['why']; complaint?: string } {
    const { mark, value, isPart } = place
    const name = bare(mark)
    const known = this.values.get(name)
    const complaint = this.objection(place)
    if (complaint !== undefined || value === undefined) {
      if (complaint && value !== undefined) this.refused.add(spelt(value))
      if (complaint && known === undefined) this.outgrown.add(name)
      if (known === undefined) this.missed.add(name)
      const isOfType = known !== undefined && (isPart || fitsMark(mark, known))
      return { by: isOfType ? known : undefined, why: 'redaction', complaint }
    }
    if (known !== undefined) return { by: value, why: 'link' }
    const text = spelt(value)
    this.values.set(name, value)
    this.missed.delete(name)
    if (text.length >= SHORTEST_DISTINCT && isUnique(text)) this.markByValue.set(text, name)
    // Words in the place of one mark may be the secret, or a secret and something new.
    const isDoubtful = isPart && /\s/.test(text) && !isKey(text) && !this.shapes[name] && !this.isGiven(text)
    return { by: value, why: isDoubtful ? 'trust' : 'redaction' }
  }

  private standsFor(redacted: Json, value: Json): boolean {
    if (typeof redacted !== 'string') return false
    if (markedType(redacted)) return this.objection({ mark: redacted, value, isPart: false }) === undefined
    if (typeof value !== 'string') return false
    const fits = ({ mark, ...span }: Span & { mark: string }): boolean =>
      this.objection({ mark, value: cut(value, span), isPart: true }) === undefined
    return spansUnder(redacted, value)?.every(fits) ?? false
  }
}

function markFilled(place: Filled, why: Mark['why'], own: Side, other: Side): void {
  const { address, span, otherAddress, otherSpan, mark, by, value } = place
  const holds = ({ document }: Side, at: Address, part: Span | undefined, wanted: Json | undefined): boolean => {
    const found = valueAt(document, at)
    if (found === undefined || wanted === undefined) return false
    return (part && typeof found === 'string' ? cut(found, part) : spelt(found)) === spelt(wanted)
  }
  if (!holds(own, address, span, by)) return
  if (span) own.markSpan(address, { ...span, why })
  else own.markWhole(address, { why })
  // The items of the other side may have been put in the recorded order.
  const at = [otherAddress, address].find((one) => holds(other, one, otherSpan, value))
  if (at === undefined || by !== value) return
  if (otherSpan) other.markSpan(at, { ...otherSpan, why, recorded: place.isGuess ? undefined : mark })
  else other.markWhole(at, { why })
}

/**
 * The first release left a string's mark for a value of any type at a `--redact` path. Under a secret's name it was a
 * string all the same. Elsewhere the type cannot be checked, and so is taken on trust.
 */
export function trustUntypedMarks({ before, after }: Sides): void {
  eachLeaf(before.document, (mark, at) => {
    if (typeof mark !== 'string' || markedType(mark) !== 'string' || isSecretName(String(at.at(-1)))) return
    const now = valueAt(after.document, at) ?? null
    if (now === null || typeof now === 'string') return
    before.markSpan(at, { start: 0, end: mark.length, as: now, why: 'trust' })
    after.markWhole(at, { why: 'trust' })
  })
}
