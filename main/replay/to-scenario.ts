/** Turns a session and its rules into steps that a person can read: links become saved values. */
import { type Address, printPath, valueAt } from '@shared/diff/path'
import type { Span } from '@shared/diff/template'
import { UserError } from '@shared/errors'
import { formatNumber } from '@shared/format'
import { member } from '@shared/json/text'
import {
  asArray,
  asObject,
  isJsonObject,
  type Json,
  type JsonObject,
  kindOfJson,
  parseJson,
  printJson,
} from '@shared/json/value'
import { listNameOf, LISTS } from '@shared/lists'
import { escapeRegExp } from '@shared/regexp'
import type { Place, Rule } from '@shared/replay'
import { asLiteral, literal, stepOfRequest } from '@shared/scenario'
import { REDACTED } from '@shared/secrets'
import { ASKED } from '../client/answers'
import { redactorForReplay } from '../redact/for-replay'
import type { Step } from '../session/step'
import { readBaseline } from './baseline'
import { Comparer } from './compare'
import { documentOf } from './document'
import { isRare, type Occurrence, occurrencesIn } from './evidence'
import { objectOf } from '../run/scenario-text'
import { Links } from './links'
import { appliesTo } from './rules'
import type { Side } from './side'
import { handedOut } from './trust'
import { cut, replaceSpans, textOf, unitsIn } from './words'

const MOST_STEPS = 2000
/** A longer answer is no longer readable in a file, and is better left to a replay. */
const LONGEST_EXPECTED = 4000
const WRITTEN_METHODS = /^(?:tools|prompts|resources|completion)\/(?!(?:un)?subscribe)/

/** Stands for a variable until the text around it has been escaped. Its ends are for private use. */
const marker = (name: string): string => `\uf8f0${name}\uf8f1`

/** Writes each marker as its variable. What the redactor took out of a request comes from the environment. */
function withVariables(step: JsonObject): JsonObject {
  const text = printJson(step)
    .replace(/\uf8f0(\w+)\uf8f1/g, '${$1}')
    .replace(new RegExp(REDACTED.source, 'g'), (mark) => `\${env:SECRET_${/\d+/.exec(mark)?.[0]}}`)
  return asObject(parseJson(text))
}

/** The view of a scenario that an answer's content is in, and where that content is in a replay's document. */
function viewOf(document: JsonObject): { name: string; root: Address } {
  if (document.has('error')) return { name: 'error', root: ['error'] }
  const result = asObject(document.get('result'))
  if (result.has('structuredContent')) return { name: 'json', root: ['result', 'structuredContent'] }
  const key = result.has('contents') ? 'contents' : 'content'
  const blocks = asArray(result.get(key))
  const text = blocks.length === 1 ? asObject(blocks[0]).get('text') : undefined
  if (text === undefined) return { name: 'result', root: ['result'] }
  return { name: typeof text === 'string' ? 'text' : 'json', root: ['result', key, 0, 'text'] }
}

type Hole = Span & { variable?: string; isGroup?: boolean }

function shapeOf(text: string): string {
  if (/^\d+$/.test(text)) return '\\d+'
  if (/^[\w-]+$/.test(text)) return '[\\w-]+'
  return /\s/.test(text) ? '[^]+?' : '\\S+'
}

function patternOf(text: string, holes: Hole[]): string {
  const patternOfHole = (hole: Hole): string => {
    if (hole.isGroup) return `(${shapeOf(cut(text, hole))})`
    return hole.variable ? marker(hole.variable) : shapeOf(cut(text, hole))
  }
  const escape = (between: string): string => literal(escapeRegExp(between).replaceAll('\\x2d', '-'))
  return `^${replaceSpans(text, holes, patternOfHole, escape)}$`
}

/** One step's answer, with all that is known to vary in it. */
class Answer {
  readonly expectations: JsonObject[] = []
  private readonly view: { name: string; root: Address }
  /** Whether `equals` would ask for too much. */
  private isPartial = false

  constructor(
    private readonly side: Side,
    private readonly loose: Map<string, Rule['rule']>,
    private readonly variableOf: (value: string) => string | undefined,
    private readonly redact: (text: string) => string,
  ) {
    this.view = viewOf(side.document)
  }

  /** Gives nothing for a place that the view does not hold. */
  pathOf(address: Address): string | undefined {
    const { name, root } = this.view
    if (root.some((key, at) => address[at] !== key)) return undefined
    return literal(printPath([name, ...address.slice(root.length)]))
  }

  /** The view is `structuredContent` where there is one, so a place in its twin, the JSON text, stands for the same there. */
  inView(address: Address): Address {
    if (this.pathOf(address) !== undefined) return address
    const twin = [...this.view.root, ...address.slice(address.indexOf('text') + 1)]
    const textAt = (place: Address): string | undefined => textOf(valueAt(this.side.document, place))
    return textAt(twin) === textAt(address) ? twin : address
  }

  holesAt(address: Address, text: string): Hole[] {
    const units = unitsIn(text, (value) => this.variableOf(value) !== undefined)
    const repeats = units.map((unit) => ({ ...unit, variable: this.variableOf(unit.value) }))
    const all: Hole[] = [...repeats, ...(this.side.at(address)?.spans ?? [])].sort((a, b) => a.start - b.start)
    return all.filter((hole, at) => all.slice(0, at).every(({ end }) => end <= hole.start))
  }

  expect(): JsonObject[] {
    const { root } = this.view
    const stable = this.stablePart(valueAt(this.side.document, root) ?? null, root)
    // The protocol's bookkeeping is left out of a whole result.
    const matcher = this.isPartial || this.view.name === 'result' ? 'includes' : 'equals'
    const isEmpty = stable === undefined || (matcher === 'includes' && /^(?:""|\{\}|\[\])$/.test(printJson(stable)))
    if (!isEmpty) this.expectations.unshift(objectOf({ path: this.pathOf(root), [matcher]: stable }))
    return this.expectations
  }

  /** The part of a value that does not vary. What is left out gets an expectation of its own, where one can be had. */
  private stablePart(value: Json, address: Address): Json | undefined {
    const rule = this.loose.get(printPath(address))
    const text = textOf(value)
    const leaveOut = (matcher?: string, operand: Json = null): undefined => {
      this.isPartial = true
      const rulesAbove = address.map((_, at) => this.loose.get(printPath(address.slice(0, at))))
      const isInPlace = !rulesAbove.includes('unordered') && !rulesAbove.includes('grows')
      if (matcher && isInPlace) this.expectations.push(objectOf({ path: this.pathOf(address), [matcher]: operand }))
    }
    if (rule === 'ignore' || rule === 'optional') return leaveOut()
    const isOpenedText = this.view.name === 'result' && address.at(-1) === 'text' && typeof value !== 'string'
    if (isOpenedText) return leaveOut('type', 'string')
    if (rule === 'type' || rule === 'tolerance' || (rule === 'unordered' && typeof value === 'string'))
      return leaveOut('type', kindOfJson(value))
    if (Array.isArray(value) || isJsonObject(value)) return this.stableChildren(value, address, rule)
    if (text === undefined) return value
    const holes = this.holesAt(address, text)
    const [first] = holes
    if (REDACTED.test(this.redact(printJson(new Map([[String(address.at(-1)), value]])))))
      return leaveOut('exists', true)
    if (!first) return asLiteral(value)
    if (holes.every(({ variable }) => variable))
      return replaceSpans(text, holes, ({ variable = '' }) => marker(variable), literal)
    if (typeof value !== 'string' || cut(text, first) === text) return leaveOut('type', kindOfJson(value))
    return leaveOut('matches', patternOf(text, holes))
  }

  private stableChildren(value: Json[] | JsonObject, address: Address, rule: string | undefined): Json {
    if (isJsonObject(value)) {
      const stable = Array.from(value, ([key, item]) => [literal(key), this.stablePart(item, [...address, key])])
      return objectOf(Object.fromEntries(stable))
    }
    const wasPartial = this.isPartial
    this.isPartial = rule !== undefined
    const items = value.map((item, at) => this.stablePart(item, [...address, at])).filter((item) => item !== undefined)
    if (this.isPartial && rule !== 'grows')
      this.expectations.push(objectOf({ path: this.pathOf(address), length: { number: String(value.length) } }))
    this.isPartial ||= wasPartial
    return items
  }
}

function answersOf({ asks }: Step): JsonObject | undefined {
  const answers: JsonObject = new Map()
  for (const [kind, method] of Object.entries(ASKED)) {
    const given: Json[] = []
    for (const { reply } of asks.filter((ask) => ask.method === method))
      if (reply) given.push(asLiteral(parseJson('result' in reply ? reply.result : `{"error":${reply.error}}`)))
    if (given.length > 0) answers.set(kind, given.length === 1 || kind === 'roots' ? (given[0] ?? null) : given)
  }
  return answers.size > 0 ? answers : undefined
}

function listExpectation({ method, answer }: Step): JsonObject[] | undefined {
  const list = listNameOf(method)
  if (!list || !answer || !('result' in answer)) return undefined
  const { key, id } = LISTS[list]
  const names = asArray(parseJson(member(answer.result, key) ?? '[]')).map((item) => asObject(item).get(id) ?? null)
  if (names.length === 0) return [objectOf({ path: '$.json', length: { number: '0' } })]
  return [objectOf({ path: `$.json[*].${id}`, includes: asLiteral(names) })]
}

export async function stepsOfSession(path: string): Promise<{ steps: JsonObject[]; comments: string[] }> {
  const { recording, notes } = await readBaseline(path)
  if (recording.steps.length > MOST_STEPS)
    throw new UserError(`The session has more than ${formatNumber(MOST_STEPS)} steps. Export a part of it first.`)
  const redactor = await redactorForReplay({ baseline: path })
  const comparer = new Comparer(recording, notes, recording.revision)
  const links = new Links(recording.steps)
  const trusted = notes.learned ? undefined : handedOut(recording.steps)
  /** The name of each variable, by its recorded value. */
  const variables = new Map<string, string>()
  const steps: JsonObject[] = []
  const comments = [...recording.problems]

  function savedIn(step: Step, side: Side, answer: Answer): JsonObject {
    const sources: Array<{ source: Occurrence; places?: Place[] }> = []
    for (const { address, spans } of side.marked) {
      const text = textOf(valueAt(side.document, address)) ?? ''
      for (const { start, end, rule: number = 0 } of spans) {
        const rule = notes.rules[number - 1]
        const source = { step, address, text, start, end, value: text.slice(start, end) }
        if (rule?.rule === 'link') sources.push({ source, places: rule.to })
      }
    }
    const isTrusted = ({ value }: Occurrence): boolean => trusted?.get(step.number)?.has(value) === true
    for (const source of occurrencesIn(step, side.document, isTrusted)) sources.push({ source })
    const save: JsonObject = new Map()
    for (const { source, places } of sources) {
      const { text, value, start, end } = source
      const address = answer.inView(source.address)
      const from = answer.pathOf(address)
      if (from === undefined || variables.has(value)) continue
      const key = text === value ? String(address.findLast((segment) => typeof segment === 'string')) : 'text'
      let name = key === 'text' ? 'id' : key.replace(/\W/g, '_')
      if ([...variables.values()].includes(name)) name = `${name}_${step.number}_${save.size + 1}`.replace(/_1$/, '')
      side.markSpan(address, { start, end, why: 'trust' })
      const holes = answer.holesAt(address, text).map((hole) => ({ ...hole, isGroup: hole.start === start }))
      save.set(name, text === value ? from : objectOf({ path: from, matches: patternOf(text, holes) }))
      links.add({ why: 'rule', source, to: marker(name) }, places)
      variables.set(value, name)
    }
    return save
  }

  for (const step of recording.steps) {
    const { number, method, outcome } = step
    if (step.isNotification || !step.answer || !WRITTEN_METHODS.test(method)) {
      const why = step.answer || step.isNotification ? '' : ': it has no answer'
      comments.push(`Step ${number} of the session, ${method}, was left out${why}.`)
      continue
    }
    const params = links.carry(step, step.params)
    const { before: side } = comparer.compare(step, documentOf(method, step), documentOf(method, step))
    const loose = new Map<string, Rule['rule']>()
    for (const rule of notes.rules)
      if ('path' in rule && appliesTo(rule, step) && !/link|template|regex/.test(rule.rule))
        for (const { address } of side.find(rule.path)) loose.set(printPath(address), rule.rule)
    const known = new Map(variables)
    const variableOf = (value: string): string | undefined =>
      isRare(value) || params?.includes(marker(known.get(value) ?? '-')) ? known.get(value) : undefined
    const answer = new Answer(side, loose, variableOf, (text) => redactor.text(text))
    const save = savedIn(step, side, answer)
    let expect = listExpectation(step) ?? answer.expect()
    if (printJson(expect).length > LONGEST_EXPECTED) {
      comments.push(`The answer to step ${number} of the session is long, so only its outcome is expected.`)
      expect = []
    }
    if (outcome !== 'ok') expect.unshift(objectOf({ outcome }))
    const request = stepOfRequest(method, params && redactor.text(params))
    const more = objectOf({
      answers: answersOf(step),
      skip: notes.steps[number]?.skip || undefined,
      save: save.size > 0 ? save : undefined,
      expect: expect.length > 0 ? expect : undefined,
    })
    steps.push(withVariables(new Map([...request, ...more])))
  }
  if (steps.length === 0) throw new UserError('The session has no answered call to turn into a step.')
  if (!notes.learned)
    comments.push('Learn had not run on the session, so a value that varies by itself is expected as it was recorded.')
  return { steps, comments }
}
