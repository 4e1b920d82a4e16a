/** Turns a session and its rules into steps that a person can read: links become saved values. */
import { eachLeaf, valueAt, withValueAt } from '@shared/diff/path'
import { UserError } from '@shared/errors'
import { formatNumber } from '@shared/format'
import { type JsonText, withMembers } from '@shared/json/text'
import { asArray, asObject, asString, type Json, type JsonObject, parseJson, printJson } from '@shared/json/value'
import type { Rule, SessionNotes } from '@shared/replay'
import { literal, stepOfParams } from '@shared/scenario'
import { withoutBookkeeping } from '@shared/meta'
import { REDACTED } from '@shared/secrets'
import { ASKED } from '../client/answers'
import { redactorForReplay } from '../redact/for-replay'
import { markRules } from '../redact/mark-rules'
import type { Redactor } from '../redact/redactor'
import { Fresh } from '../run/fresh'
import { objectOf, stepLines } from '../run/scenario-text'
import { unlistedIn } from '../run/unlisted'
import { appliesTo, asideSteps, listedIn, type SessionSteps, type Step } from '../session/step'
import { append } from '../util/append'
import { readBaseline } from './baseline'
import { Tools } from './carry/effects'
import { requestOf } from './document'
import { withFreshValues } from './fresh-arguments'
import { wholeOf } from './parts'
import { AnswerWriter, type Setting } from './turn/answer'
import type { PathRule } from './turn/layout'
import { RequestWriter, type Use } from './turn/requests'
import { Secrets } from './turn/secrets'
import { SourceFinder } from './turn/sources'
import { headOf } from './turn/surroundings'
import { keysOf, Variables } from './turn/variables'

const MOST_STEPS = 2000
/** This is half of what a scenario file may hold, which leaves room for edits. */
const MOST_CHARACTERS = 2 * 2 ** 20
const WRITTEN_METHODS = /^(?:tools|prompts|resources|completion)\/(?!(?:un)?subscribe)/

export interface Turned {
  /** What stands above the steps. */
  head: JsonObject
  steps: JsonObject[]
  comments: string[]
}

const isWritten = ({ isNotification, answer, method }: Step): boolean =>
  !isNotification && answer !== undefined && WRITTEN_METHODS.test(method)

const isForValues = (rule: Rule): rule is PathRule =>
  'path' in rule && rule.rule !== 'link' && rule.rule !== 'unrelated'

function answersOf({ asks }: Step): JsonObject {
  const answers: JsonObject = new Map()
  for (const [kind, method] of Object.entries(ASKED)) {
    const given: Json[] = []
    for (const { reply } of asks.filter((ask) => ask.method === method))
      if (reply) given.push(parseJson('result' in reply ? reply.result : `{"error":${reply.error}}`))
    if (given.length > 0) answers.set(kind, given.length === 1 || kind === 'roots' ? (given[0] ?? null) : given)
  }
  return answers
}

class Turner {
  readonly comments = new Set<string>()
  readonly vars: JsonObject = new Map()
  private readonly usesByStep = new Map<number, Use[]>()
  private readonly sentTexts = new Set<string>()
  private readonly answers: Map<number, { document: JsonObject; secrets: Secrets }>
  private readonly rules: Rule[]
  private readonly sources: SourceFinder
  readonly setting: Setting

  constructor(
    private readonly recording: SessionSteps,
    private readonly notes: SessionNotes,
    private readonly redactor: Redactor,
  ) {
    const steps = recording.steps.filter(isWritten)
    this.answers = new Map(
      steps.map((step) => {
        const document = wholeOf(step.method, step.answer, step.asks)
        return [step.number, { document, secrets: new Secrets(document, redactor) }]
      }),
    )
    const pairs = steps.map((step) => {
      const { document, secrets } = this.answers.get(step.number)!
      return { original: document, redacted: secrets.redacted, isFor: (rule: Rule) => appliesTo(rule, step) }
    })
    const { rules, marks } = markRules(notes.rules, pairs)
    this.rules = rules
    const tools = new Tools()
    tools.add(this.listed('tools'))
    this.sources = new SourceFinder(recording, steps, notes, tools)
    this.setting = {
      variables: new Variables(),
      shapes: { ...marks, ...notes.marks },
      families: new Map(),
      tools,
      wasSent: (text) => this.sentTexts.has(text),
      isLearned: notes.learned === true,
    }
  }

  stepOf(step: Step): JsonObject {
    const { number, method, outcome } = step
    const { notes, setting } = this
    const { skip, note, arguments: given } = notes.steps[number] ?? {}
    const usesIn = (isRequest: boolean): Use[] =>
      this.usesByStep.get(number)?.filter(({ place }) => place.path.startsWith('$.params') === isRequest) ?? []

    const bare = withoutBookkeeping(step.params ?? '{}', ['task', 'cursor'])
    const request = requestOf(given === undefined ? bare : withMembers(bare, { arguments: given }))
    eachLeaf(request, (leaf) => typeof leaf === 'string' && this.sentTexts.add(leaf))
    const writer = new RequestWriter(setting.variables, this.redactor)
    const written = writer.write(request, usesIn(true), given !== undefined)
    const params = asObject((given === undefined ? written : this.withVars(step, given, written)).get('params'))
    const answers = writer.write(answersOf(step))

    const { document, secrets } = this.answers.get(number)!
    const rules = this.rules.filter((rule) => appliesTo(rule, step))
    const answer = new AnswerWriter(
      step,
      document,
      secrets,
      [...rules.filter(isForValues), ...this.partialList(step)],
      writer.sent,
      usesIn(false),
      setting,
    )
    for (const source of this.sources.of(step, answer.isExcused)) {
      // The link's own words may quote a secret.
      const link = source.link && (this.rules[notes.rules.indexOf(source.link)] as typeof source.link)
      const variable = answer.saveSource({ ...source, link })
      for (const place of variable ? (source.places ?? []) : [])
        append(this.usesByStep, place.step, { place, variable: variable! })
      if (variable && source.isInDoubt) this.comments.add(describeDoubt(variable.name))
    }
    const expect = answer.expect(usesIn(false))
    for (const rule of rules) if (rule.rule === 'budget') expect.push(objectOf({ within: { number: String(rule.ms) } }))
    if (outcome !== 'ok') expect.unshift(objectOf({ outcome }))
    const more = objectOf({
      unlisted: outcome === 'ok' ? undefined : this.unlistedOf(step, asObject(request.get('params'))),
      answers: answers.size > 0 ? answers : undefined,
      skip: skip || undefined,
      save: answer.save.size > 0 ? answer.save : undefined,
      expect,
    })
    // A step waits for each variable in its name, also one that its arguments cannot hold.
    const guards = new Set(
      usesIn(true).flatMap(({ variable }) => (variable.isGuard && !writer.sent.has(variable) ? variable.name : [])),
    )
    const title = [note && literal(this.redactor.text(note)), ...Array.from(guards, (one) => `only with \${${one}}`)]
    const name = objectOf({ name: title.filter(Boolean).join(', ') || undefined })
    return new Map([...name, ...stepOfParams(method, params), ...more])
  }

  /** A fresh text that answers and later calls may repeat goes under `vars`, so that they can name it. */
  private withVars(step: Step, given: JsonText, request: JsonObject): JsonObject {
    const { variables } = this.setting
    const { fresh = [] } = withFreshValues(step, given, new Fresh(0, '').at(''))
    let result: Json = request
    for (const { address, from } of fresh) {
      const label = keysOf(address).at(-1) ?? ''
      const variable = variables.named(label, { value: from, type: 'string', mayVary: true, isFresh: true })
      variables.add(variable)
      this.vars.set(variable.name, valueAt(request, address) ?? null)
      result = withValueAt(result, address, `\${${variable.name}}`)
    }
    return asObject(result)
  }

  private listed(list: 'tools' | 'prompts'): JsonText[] {
    return listedIn([...asideSteps(this.recording), ...this.recording.steps], list)
  }

  /** A scenario reads every page of a list, of which the session may have seen only the first. */
  private partialList({ number }: Step): PathRule[] {
    const result = asObject(this.answers.get(number)?.document.get('result'))
    const [key] = [...result].find(([, value]) => Array.isArray(value)) ?? []
    if (result.get('nextCursor') !== '…' || key === undefined) return []
    return [
      { rule: 'grows', path: `$.result.${key}` },
      { rule: 'ignore', path: '$.result.nextCursor' },
    ]
  }

  /** The recorded error is expected word for word, so a name that may be unknown to the server is meant. */
  private unlistedOf({ method }: Step, params: JsonObject): Json | undefined {
    if (method === 'resources/read') return undefined
    const kind = method === 'prompts/get' ? 'prompt' : 'tool'
    const name = asString(params.get('name'))
    const listed = this.listed(`${kind}s`)
    if (listed.length === 0 || name === undefined) return true
    const names = unlistedIn(kind, name, params.get('arguments') ?? null, listed).map((one) => one.name)
    if (this.redactor.text(printJson(names)) !== printJson(names)) return true
    return names.length > 0 ? [...new Set(names)].map(literal) : undefined
  }
}

const describeDoubt = (name: string): string =>
  `A later step may mean the value that is saved as ${name}, and is sent only while that is as it was recorded. If it does mean it, save the new value and send that. If not, take \${${name}} out of that step.`

/** Gives up the longest answers until the rest fit in a file, and says which. */
function fitToFile(steps: JsonObject[]): string[] {
  const sized = steps.map((step, at) => ({ step, at, size: stepLines(step).join('\n  ').length }))
  let total = sized.reduce((sum, { size }) => sum + size, 0)
  const comments: string[] = []
  for (const { step, at, size } of sized.sort((a, b) => b.size - a.size)) {
    if (total <= MOST_CHARACTERS) break
    step.set(
      'expect',
      asArray(step.get('expect')).filter((entry) => !asObject(entry).has('equals')),
    )
    total -= size - stepLines(step).join('\n  ').length
    comments.push(`The answer to step ${at + 1} is too long for a scenario, and is not compared. A replay compares it.`)
  }
  return comments
}

/** `file` is where the scenario is going to be. */
export async function stepsOfSession(path: string, file = path): Promise<Turned> {
  const { recording, notes } = await readBaseline(path)
  if (recording.steps.length > MOST_STEPS)
    throw new UserError(`The session has more than ${formatNumber(MOST_STEPS)} steps. Export a part of it first.`)
  const redactor = await redactorForReplay({ baseline: path })
  const turner = new Turner(recording, notes, redactor)
  const steps: JsonObject[] = []
  const comments = [...recording.problems]
  for (const step of recording.steps) {
    const why = step.answer || step.isNotification ? '' : ': it has no answer from the server'
    if (isWritten(step)) steps.push(turner.stepOf(step))
    else comments.push(`Step ${step.number} of the session, ${step.method}, was left out${why}.`)
  }
  if (steps.length === 0) throw new UserError('The session has no answered call to turn into a step.')
  comments.push(...turner.comments, ...fitToFile(steps))
  const { outside } = turner.setting.variables
  if (outside.size > 0) comments.push(`Its secrets come from the environment. Set ${[...outside].join(', ')}.`)
  if (notes.notifications) comments.push('The session’s rules compare notifications, and this scenario does not.')
  if (!notes.learned)
    comments.push('Learn had not run on the session, so any value but an id is expected as it was recorded.')
  const head = headOf(notes, path, file, redactor)
  if (REDACTED.test(printJson(head)))
    comments.push('Its setup held a secret, and has a mark in its place. Use a variable there.')
  if (turner.vars.size > 0) head.set('vars', turner.vars)
  return { head, steps, comments }
}
