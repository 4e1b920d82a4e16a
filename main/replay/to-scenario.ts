/** Turns a session and its rules into steps that a person can read: links become saved values. */
import { finder } from '@shared/diff/jsonpath'
import { type Address, printPath, valueAt } from '@shared/diff/path'
import type { Span } from '@shared/diff/template'
import { UserError } from '@shared/errors'
import { formatNumber } from '@shared/format'
import { type JsonText, member } from '@shared/json/text'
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
import { escapeRegExp } from '@shared/regexp'
import { objectOf } from '../run/scenario-text'
import { Links } from './links'
import { appliesTo } from './rules'
import type { Side } from './side'
import { handedOut } from './trust'
import { cut, textOf, unitsIn } from './words'

const MOST_STEPS = 2000
/** A longer answer is no longer readable in a file, and is better left to a replay. */
const LONGEST_EXPECTED = 4000

/** Stands for a variable until the text around it has been escaped. Its ends are for private use. */
const marker = (name: string): string => `\uf8f0${name}\uf8f1`
const withVariables = (step: JsonObject): JsonObject =>
  asObject(parseJson(printJson(step).replace(/\uf8f0(\w+)\uf8f1/g, '${$1}')))

/** The view of a scenario that an answer's content is in, and where that content is in a replay's document. */
function viewOf(document: JsonObject): { name: string; root: Address } {
  if (document.has('error')) return { name: 'error', root: ['error'] }
  const result = asObject(document.get('result'))
  if (result.has('structuredContent')) return { name: 'json', root: ['result', 'structuredContent'] }
  const key = result.has('contents') ? 'contents' : 'content'
  const blocks = asArray(result.get(key))
  const text = blocks.length === 1 ? asObject(blocks[0]).get('text') : undefined
  return text === undefined
    ? { name: 'result', root: ['result'] }
    : { name: typeof text === 'string' ? 'text' : 'json', root: ['result', key, 0, 'text'] }
}

const startsWith = (address: Address, root: Address): boolean => root.every((key, at) => address[at] === key)

type Hole = Span & { variable?: string; isGroup?: boolean }

function shapeOf(text: string): string {
  return /^\d+$/.test(text) ? '\\d+' : /^[\w-]+$/.test(text) ? '[\\w-]+' : /\s/.test(text) ? '[^]+?' : '\\S+'
}

function patternOf(text: string, holes: Hole[]): string {
  const plain = (start: number, end?: number): string =>
    literal(escapeRegExp(text.slice(start, end)).replaceAll('\\x2d', '-'))
  const parts = holes.map((hole, at) => {
    const shape = shapeOf(cut(text, hole))
    return (
      plain(holes[at - 1]?.end ?? 0, hole.start) +
      (hole.isGroup ? `(${shape})` : hole.variable ? marker(hole.variable) : shape)
    )
  })
  return `^${parts.join('')}${plain(holes.at(-1)?.end ?? 0)}$`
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

  /** Undefined for a place that the view does not hold. */
  pathOf(address: Address): string | undefined {
    return startsWith(address, this.view.root)
      ? literal(printPath([this.view.name, ...address.slice(this.view.root.length)]))
      : undefined
  }

  holesAt(address: Address, text: string): Hole[] {
    const repeats = unitsIn(text, (value) => this.variableOf(value) !== undefined).map(({ start, end, value }) => ({
      start,
      end,
      variable: this.variableOf(value),
    }))
    const all: Hole[] = [...repeats, ...(this.side.at(address)?.spans ?? [])].sort((a, b) => a.start - b.start)
    return all.filter((hole, at) => all.slice(0, at).every(({ end }) => end <= hole.start))
  }

  expect(): JsonObject[] {
    const { root } = this.view
    const stable = this.stablePart(valueAt(this.side.document, root) ?? null, root)
    // The protocol's bookkeeping is left out of a whole result.
    const matcher = this.isPartial || this.view.name === 'result' ? 'includes' : 'equals'
    const isEmpty = stable === undefined || (matcher === 'includes' && /^(?:""|\{\}|\[\])$/.test(printJson(stable)))
    return isEmpty
      ? this.expectations
      : [objectOf({ path: this.pathOf(root), [matcher]: stable }), ...this.expectations]
  }

  /** What is left out of it gets an expectation of its own, where one can be had. */
  private stablePart(value: Json, address: Address): Json | undefined {
    const [rule, text] = [this.loose.get(printPath(address)), textOf(value)]
    const apart = (matcher?: string, operand: Json = null): undefined => {
      this.isPartial = true
      const isInPlace = !address.some((_, at) =>
        /unordered|grows/.test(this.loose.get(printPath(address.slice(0, at))) ?? ''),
      )
      if (matcher && isInPlace) this.expectations.push(objectOf({ path: this.pathOf(address), [matcher]: operand }))
    }
    if (rule === 'ignore' || rule === 'optional') return apart()
    const isOpenedText = this.view.name === 'result' && address.at(-1) === 'text' && typeof value !== 'string'
    if (isOpenedText) return apart('type', 'string')
    if (rule === 'type' || rule === 'tolerance' || (rule === 'unordered' && typeof value === 'string'))
      return apart('type', kindOfJson(value))
    if (Array.isArray(value) || isJsonObject(value)) return this.stableChildren(value, address, rule)
    if (text === undefined) return value
    const holes = this.holesAt(address, text)
    const [first] = holes
    if (REDACTED.test(this.redact(printJson(new Map([[String(address.at(-1)), value]]))))) return apart('exists', true)
    if (!first) return asLiteral(value)
    if (holes.every(({ variable }) => variable))
      return holes
        .reduceRight(
          (all, { start, end, variable = '' }) => all.slice(0, start) + marker(variable) + all.slice(end),
          text,
        )
        .split(/(\uf8f0\w+\uf8f1)/)
        .map(literal)
        .join('')
    return typeof value !== 'string' || cut(text, first) === text
      ? apart('type', kindOfJson(value))
      : apart('matches', patternOf(text, holes))
  }

  private stableChildren(value: Json[] | JsonObject, address: Address, rule: string | undefined): Json {
    if (isJsonObject(value))
      return objectOf(
        Object.fromEntries(
          Array.from(value, ([key, item]) => [literal(key), this.stablePart(item, [...address, key])]),
        ),
      )
    const [wasPartial, count] = [this.isPartial, { number: String(value.length) }]
    this.isPartial = rule !== undefined
    const items = value.map((item, at) => this.stablePart(item, [...address, at])).filter((item) => item !== undefined)
    if (this.isPartial && rule !== 'grows')
      this.expectations.push(objectOf({ path: this.pathOf(address), length: count }))
    this.isPartial ||= wasPartial
    return items
  }
}

function answersOf({ asks }: Step): JsonObject | undefined {
  const answers: JsonObject = new Map()
  for (const [kind, method] of Object.entries(ASKED)) {
    const given = asks.flatMap(({ method: asked, reply }) =>
      asked === method && reply
        ? [asLiteral('result' in reply ? parseJson(reply.result) : new Map([['error', parseJson(reply.error)]]))]
        : [],
    )
    if (given.length > 0) answers.set(kind, given.length === 1 || kind === 'roots' ? (given[0] ?? null) : given)
  }
  return answers.size > 0 ? answers : undefined
}

function listExpectation({ method, answer }: Step): JsonObject[] | undefined {
  const list = listNameOf(method)
  if (!list || !answer || !('result' in answer)) return undefined
  const names = asArray(parseJson(member(answer.result, LISTS[list].key) ?? '[]')).map((item) =>
    asLiteral(asObject(item).get(LISTS[list].id) ?? null),
  )
  return [
    names.length > 0
      ? objectOf({ path: `$.json[*].${LISTS[list].id}`, includes: names })
      : objectOf({ path: '$.json', length: { number: '0' } }),
  ]
}

export async function stepsOfSession(path: string): Promise<{ steps: JsonObject[]; comments: string[] }> {
  const { recording, notes } = await readBaseline(path)
  if (recording.steps.length > MOST_STEPS)
    throw new UserError(`The session has more than ${formatNumber(MOST_STEPS)} steps. Export a part of it first.`)
  const redactor = await redactorForReplay({ baseline: path })
  const [comparer, links] = [new Comparer(recording, notes, recording.revision), new Links(recording.steps)]
  const trusted = notes.learned ? undefined : handedOut(recording.steps)
  /** By its recorded value. */
  const variables = new Map<string, string>()
  const [steps, comments]: [JsonObject[], string[]] = [[], [...recording.problems]]

  function savedIn(step: Step, side: Side, answer: Answer): JsonObject {
    const linked = side.marked.flatMap(({ address, spans }) =>
      spans.flatMap(({ start, end, rule: number = 0 }) => {
        const [rule, text = ''] = [notes.rules[number - 1], textOf(valueAt(side.document, address))]
        return rule?.rule === 'link'
          ? { source: { step, address, text, start, end, value: text.slice(start, end) }, places: rule.to }
          : []
      }),
    )
    const guessed = occurrencesIn(
      step,
      side.document,
      ({ value }) => trusted?.get(step.number)?.has(value) === true,
    ).map((source) => ({ source, places: undefined }))
    const save: JsonObject = new Map()
    for (const { source, places } of [...linked, ...guessed] as Array<{ source: Occurrence; places?: Place[] }>) {
      const { address, text, value, start, end } = source
      const from = answer.pathOf(address)
      if (from === undefined || variables.has(value)) continue
      const stem = (text === value ? String(address.findLast((key) => typeof key === 'string')) : 'id')
        .replace(/\W/g, '_')
        .replace(/^text$/, 'id')
      const name = [...variables.values()].includes(stem)
        ? `${stem}_${step.number}_${save.size + 1}`.replace(/_1$/, '')
        : stem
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
    if (
      step.isNotification ||
      !step.answer ||
      !/^(?:tools|prompts|resources|completion)\/(?!(?:un)?subscribe)/.test(method)
    ) {
      comments.push(
        `Step ${number} of the session, ${method}, was left out${step.answer || step.isNotification ? '' : ': it has no answer'}.`,
      )
      continue
    }
    const params: JsonText | undefined = links.carry(step, step.params)
    const { before: side } = comparer.compare(step, documentOf(method, step), documentOf(method, step))
    const find = finder(side.document)
    const loose = new Map(
      notes.rules.flatMap((rule) =>
        'path' in rule && appliesTo(rule, step) && !/link|template|regex/.test(rule.rule)
          ? find(rule.path).map(({ address }) => [printPath(address), rule.rule] as const)
          : [],
      ),
    )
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
    const written = withVariables(new Map([...request, ...more]))
    // What the redactor took out of a request comes from the environment.
    const sent = printJson(written).replace(
      new RegExp(REDACTED.source, 'g'),
      (mark) => `\${env:SECRET_${/\d+/.exec(mark)?.[0]}}`,
    )
    steps.push(asObject(parseJson(sent)))
  }
  if (steps.length === 0) throw new UserError('The session has no answered call to turn into a step.')
  if (!notes.learned)
    comments.push('Learn had not run on the session, so a value that varies by itself is expected as it was recorded.')
  return { steps, comments }
}
