/** What a step of a scenario saves from a recorded answer, and what it expects of it. */
import { type Address, printPath, valueAt } from '@shared/diff/path'
import { literal as inTemplate, type Span, templateOf } from '@shared/diff/template'
import { isJsonObject, type Json, type JsonObject, kindOfJson, printJson } from '@shared/json/value'
import type { MarkShapes } from '@shared/replay'
import { isSameThing } from './same-thing'
import { literal } from '@shared/scenario'
import { withVariablesAt } from './written-values'
import { markedType } from '@shared/secrets'
import { objectOf } from '../../run/scenario-text'
import type { Step } from '../../session/step'
import { creates, type Tools } from '../carry/effects'
import { nounsIn, overlap, wordsIn } from '../carry/names'
import type { Occurrence } from '../evidence'
import { restOf } from '../parts'
import { isUnique, replaceSpans, type Unit, unitsIn } from '../words'
import { Layout, type PathRule } from './layout'
import { type Form, formInText, isLookedUp, nested, pathEnd, type Surroundings } from './locating'
import { holesAtPlaces, inOrder, type Use } from './requests'
import { writtenRules } from './rule-text'
import { keyOf, type Secret, type Secrets, spelling } from './secrets'
import type { Source } from './sources'
import { type Hole, isDistinct, keysOf, thingOf, uncovered, type Variable, type Variables } from './variables'

/** A new id is held against this many earlier ones of its kind. */
const MOST_COMPARED = 3

/** What is known of the session when an answer is written. */
export interface Setting extends Pick<Surroundings, 'wasSent' | 'isLearned'> {
  variables: Variables
  shapes: MarkShapes
  tools: Tools
  /** The variables that earlier answers gave, by their tool and their place. */
  families: Map<string, Variable[]>
}

export class AnswerWriter {
  readonly save: JsonObject = new Map()
  private readonly layout: Layout
  private readonly around: Surroundings
  /** What the step expects beside the whole of each view. */
  private readonly extras: JsonObject[] = []
  private readonly moreRules: PathRule[] = []
  private readonly renamedKeys = new Map<string, string>()
  /** By their places in the views, the holes of the variables that this answer gives. */
  private readonly given = new Map<string, Hole[]>()
  private placed: Map<string, Hole[]>
  private readonly savedByPlace = new Map<string, Variable>()

  /** `sent` holds the variables of the step's request, and `uses` the places that earlier links name in its answer. */
  constructor(
    private readonly step: Step,
    private readonly document: JsonObject,
    private readonly secrets: Secrets,
    rules: PathRule[],
    private readonly sent: Set<Variable>,
    uses: Use[],
    private readonly setting: Setting,
  ) {
    const layout = new Layout(step.method, document, rules)
    const isLasting = (address: Address): boolean => layout.rulesAt(address).length + secrets.at(address).length === 0
    this.layout = layout
    this.placed = holesAtPlaces(document, uses)
    const ownVariableAt = (address: Address): string | undefined => this.ownVariableAt(address)?.name
    this.around = { ...setting, document, isLasting, ownVariableAt, listRuleAt: layout.listRuleAt }
  }

  /** Whether a rule lets this value vary. */
  readonly isExcused = ({ address, text, start, end }: Occurrence): boolean =>
    this.layout.rulesAt(address).some(({ rule }) => ['ignore', 'type', 'tolerance', 'regex'].includes(rule)) ||
    this.templateHoles(address, text).some((hole) => hole.start < end && start < hole.end)

  /** Gives the variable for the source's places, which may be one that there is already. A fresh text needs none. */
  saveSource(found: Source): Variable | undefined {
    const { source, link, value, mayVary, places, isGuessed, isInDoubt } = found
    const earlier = this.setting.variables.withValue(source.value)
    if (earlier.some(({ isFresh }) => isFresh)) return undefined
    const place = JSON.stringify([this.layout.inView(source.address), source.start, source.end, isInDoubt])
    const sent = found.isEcho ? [...this.sent].find((one) => one.value === source.value) : undefined
    const echoed = sent ?? (found.madeBy && earlier.find((one) => one.source?.step === found.madeBy))
    if (echoed && !echoed.isGuard) this.expectAt(source, echoed)
    const everywhere = places ? undefined : earlier.find((one) => isDistinct(one) && !one.places)
    const known = echoed ?? everywhere ?? this.savedByPlace.get(place)
    if (known) {
      if (!places && !known.isGuard) known.places = undefined
      if (this.save.has(known.name)) this.guard(known.name, found)
      return known
    }
    const form = link ? { value: link.value, template: link.template } : { value }
    const more = { mayVary, places: isGuessed ? undefined : places, isGuard: isInDoubt }
    const variable = this.saved(source, form, more)
    this.savedByPlace.set(place, variable)
    // A key is as it was recorded while its member is there.
    if (source.isKey) this.save.set(variable.name, this.pathOf(source.address))
    this.guard(variable.name, found)
    if (isInDoubt) return variable
    this.setting.variables.add(variable)
    if (!mayVary) return variable
    this.expectAt(source, variable)
    this.expectNew(variable, source)
    return variable
  }

  /** `uses` now also holds the places that this answer's own links name in it. */
  expect(uses: Use[]): JsonObject[] {
    const { layout, document } = this
    this.placed = holesAtPlaces(document, uses)
    const parts = layout.parts.filter(({ isTwin }) => !isTwin)
    const rest = restOf(document, layout.parts.slice(0, -1))
    const isBare = document.has('error') && document.size === 1 && parts.length > 1
    const views = (isBare ? parts.slice(0, -1) : parts).map(({ at, view }) => ({
      view,
      equals: this.write(at.length > 0 ? (valueAt(document, at) ?? null) : rest, at),
    }))
    const wholes = views.map(({ view, equals }) => {
      const own = this.moreRules.filter(({ path }) => path.startsWith(printPath(view)))
      const except = writtenRules([...layout.rulesIn(String(view[0])), ...own], this.renamedKeys)
      const without = this.absentFrom(equals)
      for (const rule of except) if (rule.get('rule') === 'list' && without.length > 0) rule.set('without', without)
      return objectOf({ path: printPath(view), equals, except: except.length > 0 ? except : undefined })
    })
    return [...wholes, ...this.extras]
  }

  /** A list may gain items, but not one that this run made and that the recorded answer lacks, such as a deleted one. */
  private absentFrom(written: Json): string[] {
    const text = printJson(written)
    const things = nounsIn(wordsIn(this.step.name))
    return this.setting.variables.latestIds
      .filter(({ name, value, source }) => {
        const isAbout = isUnique(value) || overlap(things, nounsIn(wordsIn(source?.step.name)))
        return isAbout && source?.step !== this.step && !new RegExp(`\\$\\{${name}[:}]`).test(text)
      })
      .map(({ name }) => `\${${name}}`)
  }

  private pathOf(address: Address): string {
    const { at, view } = this.layout.partOf(address)
    return literal(printPath(view)) + pathEnd(address, at.length, this.around)
  }

  private ownVariableAt(address: Address): Variable | undefined {
    const text = spelling(valueAt(this.document, address) ?? null)
    const holes = [...(this.placed.get(keyOf(address)) ?? []), ...this.repeatsIn(text, address)]
    const isOwn = ({ isFresh, source }: Variable): boolean =>
      isFresh === true || (source !== undefined && source.step !== this.step && creates(source.step))
    return holes.map(({ variable }) => variable).find((variable) => variable.value === text && isOwn(variable))
  }

  private templateHoles(address: Address, text: string): Span[] {
    return this.layout
      .rulesAt(address)
      .flatMap((rule) => (rule.rule === 'template' ? templateOf(rule).matchesIn(text, rule.match) : []))
      .flatMap(({ holes }) => holes)
  }

  private saved(source: Occurrence, given: Form, more: Partial<Variable>): Variable {
    const { address, text, start, end } = source
    const whole = valueAt(this.document, address) ?? null
    const isWhole = end - start === text.length && keysOf(address).at(-1) !== 'text'
    const type = end - start === text.length ? (markedType(whole) ?? kindOfJson(whole)) : 'part'
    const label =
      (isWhole ? keysOf(address).at(-1) : undefined) ?? (this.secrets.at(address).length > 0 ? 'hidden' : 'id')
    const variable = this.setting.variables.named(more.isGuard ? `same_${label}` : label, {
      ...more,
      value: source.value,
      type,
      source,
    })
    const known = unitsIn(text, (unit) => this.setting.variables.has(unit))
    const blocked = [...this.secrets.at(address), ...this.templateHoles(address, text), ...known]
    const form = formInText(text, source, given, blocked, this.layout.listRuleAt(address))
    const path = this.pathOf(address)
    const { value, template, match } = form
    const position = match === undefined ? undefined : { number: String(match) }
    const written = objectOf({
      path,
      value: value && literal(value),
      template: template && literal(template),
      match: position,
    })
    this.save.set(variable.name, written.size > 1 ? written : path)
    // A variable takes any type, so the answer's own value would pass as whatever it is.
    if (type !== 'part' && more.mayVary && this.layout.partOf(address).view[0] !== 'text')
      this.extras.push(objectOf({ path, type }))
    return variable
  }

  private expectAt({ address, start, end }: Occurrence, variable: Variable): void {
    const place = keyOf(this.layout.inView(address))
    const holes = [...(this.given.get(place) ?? []), { start, end, variable }]
    this.given.set(
      place,
      holes.sort((a, b) => b.variable.value.length - a.variable.value.length),
    )
  }

  /** A step that fails may have answered with another record, unless it looked the value up by a text that the client gave. */
  private guard(name: string, { source: { address }, isForChange }: Source): void {
    const saved = this.save.get(name)
    const isAtRisk = this.setting.tools.isReadOnly(this.step) || (isForChange && this.secrets.at(address).length === 0)
    if (!isAtRisk || isLookedUp(address, this.around)) return
    this.save.set(name, new Map(isJsonObject(saved) ? saved : objectOf({ path: saved })).set('ifPassed', true))
  }

  /** Two calls that gave two ids must not come to give one. */
  private expectNew(variable: Variable, { address }: Occurrence): void {
    const { families } = this.setting
    const kind = `${this.step.name} ${printPath(this.layout.inView(address)).replace(/\[\d+\]/g, '[]')}`
    const family = families.get(kind) ?? []
    for (const { name, value, type } of family) {
      if (value === variable.value || type !== variable.type || (type === 'part' && !isUnique(value))) continue
      const not = objectOf({ [type === 'part' ? 'includes' : 'equals']: `\${${name}}` })
      if (!spelling(valueAt(this.document, address) ?? null).includes(value) || type !== 'part')
        this.extras.push(objectOf({ path: this.pathOf(address), not }))
    }
    families.set(kind, [...family, variable].slice(-MOST_COMPARED))
  }

  private variableAt({ value, start, end }: Unit, text: string, address: Address): Variable | undefined {
    const sighting = { text, start, end, keys: keysOf(address), subject: this.step.name ?? '' }
    const all = this.setting.variables.withValue(value).filter(({ mayVary }) => mayVary)
    return [...all.filter((one) => this.sent.has(one)), ...all].find((variable) => {
      const { source, places } = variable
      const wasSent = this.sent.has(variable)
      if (isDistinct(variable)) return true
      // A link names the places of a short value, but for the id that a call was given and answers with.
      if (places && !(wasSent && text === value)) return false
      return source !== undefined && isSameThing(thingOf(variable, source), sighting, wasSent)
    })
  }

  private repeatsIn(text: string, address: Address): Hole[] {
    const holes: Hole[] = []
    unitsIn(text, (value, start) => {
      const unit = { value, start, end: start + value.length }
      const variable = this.setting.variables.has(value) ? this.variableAt(unit, text, address) : undefined
      if (variable) holes.push({ ...unit, variable })
      return variable !== undefined
    })
    return holes
  }

  /** A secret that an answer is the first to give is saved, so that it keeps its shape and is the same wherever it recurs. */
  private variableOfSecret(secret: Secret, whole: Json, address: Address): Variable {
    const { variables, shapes } = this.setting
    const known = variables.ofSecret(secret.value)
    const isText = (markedType(whole) ?? kindOfJson(whole)) === 'string'
    // What comes from the environment is text.
    if (known && (known.source || isText)) return known
    const [shape, ...others] = shapes[secret.mark] ?? []
    const source = { ...secret, step: this.step, address, text: spelling(whole) }
    const isWhole = secret.end - secret.start === source.text.length
    const ofPart = /\s/.test(secret.value) ? '{lines}' : '{nonspace}'
    const guess = isWhole ? undefined : ofPart
    const value = isText ? ((others.length === 0 ? shape : undefined) ?? guess) : undefined
    const variable = this.saved(source, { value }, { mayVary: true })
    if (!known) variables.addSecret(variable)
    return variable
  }

  private writeLeaf(value: Json, address: Address): Json {
    const text = spelling(value)
    const sure = [
      ...(this.given.get(keyOf(this.layout.inView(address))) ?? []),
      ...(this.placed.get(keyOf(address)) ?? []),
    ]
    const holes = inOrder([...sure, ...this.repeatsIn(text, address)])
    const secrets = uncovered(this.secrets.at(address), holes, text)
    const hidden = secrets.map((secret) => ({ ...secret, variable: this.variableOfSecret(secret, value, address) }))
    const written = withVariablesAt(value, inOrder([...holes, ...hidden]))
    for (const hole of holes)
      if (sure.includes(hole) || isDistinct(hole.variable)) this.insistOn(hole, text, address, written)
    return written
  }

  /** In a replay, a linked value counts even where a template would excuse it, or its item could drop out of a list. */
  private insistOn({ start, end, variable }: Hole, text: string, address: Address, written: Json): void {
    if (variable.source?.step === this.step) return
    const list = this.layout.movingListAround(address)
    const isWhole = end - start === text.length
    const isInHole = this.templateHoles(address, text).some((hole) => hole.start < end && start < hole.end)
    if (!isInHole && this.layout.listRuleAt(list ?? [])?.rule !== 'list') return
    if (list && list.length < address.length) {
      if (isWhole)
        this.extras.push(objectOf({ path: this.pathOf(list), includes: nested(address.slice(list.length), written) }))
      return
    }
    const expected = isWhole ? { equals: written } : { matches: `(?<![A-Za-z\\d])\${${variable.name}}(?![A-Za-z\\d])` }
    this.extras.push(objectOf({ path: this.pathOf(address), ...expected }))
  }

  private writeKey(key: string, parent: Address): string {
    const holes = this.repeatsIn(key, [...parent, 'id'])
    const secrets = uncovered(this.secrets.inKey([...parent, key]), holes, key)
    const unknown = secrets.filter(({ value }) => !this.setting.variables.ofSecret(value))
    if (unknown.length > 0) {
      // A key cannot be saved, so it stays a mark, which a rule pairs with the new key.
      const template = replaceSpans(key, secrets, () => '{nonspace}', inTemplate)
      this.moreRules.push({ rule: 'keys', path: printPath(this.layout.inView(parent)), template })
      return this.rename(
        key,
        replaceSpans(key, secrets, ({ mark }) => mark, literal),
      )
    }
    const hidden = secrets.map((secret) => ({ ...secret, variable: this.setting.variables.ofSecret(secret.value)! }))
    return this.rename(key, spelling(withVariablesAt(key, inOrder([...holes, ...hidden]))))
  }

  private rename(key: string, written: string): string {
    if (written !== literal(key)) this.renamedKeys.set(key, written)
    return written
  }

  private write(value: Json, address: Address): Json {
    const isPart = address.length > 0 && this.layout.parts.some(({ at }) => keyOf(at) === keyOf(address))
    // In the rest, a part is only its path.
    if (isPart && value !== valueAt(this.document, address)) return value
    if (this.secrets.at(address).length > 0) return this.writeLeaf(value, address)
    if (Array.isArray(value)) return value.map((item, at) => this.write(item, [...address, at]))
    if (!isJsonObject(value)) return this.writeLeaf(value, address)
    return new Map(
      Array.from(value, ([key, item]) => [this.writeKey(key, address), this.write(item, [...address, key])]),
    )
  }
}
