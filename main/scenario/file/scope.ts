/** Finds, while a scenario is read, what each of its variables stands for. */
import type { JsonObject } from '@shared/json/value'
import { unknownWord } from '@shared/nearest'
import { checkFresh, isFresh, isUnrepeatable } from '../../run/fresh'
import type { Container, Key } from '../../util/yaml'
import type { WrittenStep } from './model'
import type { OwnParts } from './read-step'
import { referenceOf } from './references'
import { columnNamed } from './rows'
import type { Source } from './source'
import { eachVariable, isOutsideVariable, wholeVariable } from './variables'

/** The keys of a step in which a variable is filled in before the call, and those in which it is after. */
const SENT = ['name', 'call', 'read', 'prompt', 'request', 'ask', 'args', 'answers', 'unlisted']
const JUDGED = ['save', 'expect']

type Uses = Pick<WrittenStep, 'columns' | 'needs' | 'expectsOwn'>

/** Where in a step a variable stands. */
interface Place extends Partial<Pick<OwnParts, 'rows' | 'each'>> {
  number?: number
  uses: Uses
  /** The fresh values that the step has sent. */
  drawn: Set<string>
  isJudged?: boolean
  /** What the step itself saves, where it may use that. */
  save?: WrittenStep['save']
}

const emptyPlace = (): Place => ({
  uses: { columns: new Map(), needs: new Map(), expectsOwn: new Set() },
  drawn: new Set(),
})

export class Scope {
  /** Every variable that is used or declared, with the first line that does so. */
  readonly variables = new Map<string, number>()
  /** Each variable so far, with the step that saves it, if one does. */
  private readonly known = new Map<string, number | undefined>()
  private readonly savedBy = new Map<string, WrittenStep['save'][number]>()

  constructor(
    private readonly source: Source,
    given: string[],
    private readonly onUnknown?: (name: string, step: number) => void,
  ) {
    for (const name of given) this.known.set(name, undefined)
  }

  declare(name: string, line: number): void {
    this.known.set(name, undefined)
    if (!this.variables.has(name)) this.variables.set(name, line)
  }

  /** Refuses each variable under this key that would have no value. */
  resolveIn(parent: JsonObject, key: string, place = emptyPlace()): void {
    eachVariable(parent, key, (name, container, at) => {
      if (name === undefined) this.source.fail(container, at, 'A ${ is not closed. For a plain one, write $${.')
      else this.resolve(name, container, at, place)
    })
  }

  /** Resolves a step's variables, and makes known what it saves. */
  addStep(entry: JsonObject, step: OwnParts, number: number): Uses {
    const { rows, each, save } = step
    const outer = { ...emptyPlace(), number }
    const place = { ...outer, rows, each }
    for (const key of SENT) this.resolveIn(entry, key, place)
    if (step.hasRowsInPlace || each) this.resolveIn(entry, 'each', outer)
    for (const key of JUDGED)
      this.resolveIn(entry, key, { ...place, isJudged: true, save: key === 'expect' ? save : [] })
    this.refuseTautology(entry, step, place.uses)
    const list = each && this.savedBy.get(each.list)
    if (list) list.isForEach = true
    for (const saved of save) {
      this.known.set(saved.name, number)
      this.savedBy.set(saved.name, saved)
    }
    return place.uses
  }

  private resolve(name: string, container: Container, at: Key, place: Place): void {
    const { source, known } = this
    const { rows, each, uses, save = [] } = place
    const columnOf = (variable: string): string | undefined => rows && columnNamed(rows, variable)
    const isOwn = (variable: string): boolean => save.some((saved) => saved.name === variable)
    const isKnown = (variable: string): boolean =>
      variable === each?.item || columnOf(variable) !== undefined || known.has(variable) || isOwn(variable)
    const variable = referenceOf(name, isKnown)?.variable
    if (!this.variables.has(variable ?? name)) this.variables.set(variable ?? name, source.lineOf(container, at))
    if (variable === undefined) {
      this.resolveUndeclared(name, container, at, place)
      return
    }
    if (variable === each?.item) return
    const column = columnOf(variable)
    const lacking = column === undefined || uses.columns.has(variable) ? undefined : rows?.firstWithout(column)
    if (lacking && !known.has(variable)) source.fail(container, at, `Row ${lacking} has no "${variable}".`)
    if (column !== undefined) uses.columns.set(variable, column)
    else if (!known.has(variable)) uses.expectsOwn.add(variable)
    const saver = column === undefined || lacking ? known.get(variable) : undefined
    if (saver !== undefined) uses.needs.set(variable, saver)
  }

  private resolveUndeclared(name: string, container: Container, at: Key, place: Place): void {
    const { source } = this
    const { rows, each, number, drawn, isJudged } = place
    if (isOutsideVariable(name)) return
    if (isFresh(name)) {
      source.at(container, at, () => checkFresh(name))
      const advice = `To use one value in several steps, give it a name in each, as in \${${name}#a}, or put it under "vars".`
      if (isJudged && isUnrepeatable(name) && !drawn.has(name))
        source.fail(container, at, `\${${name}} is new in each step, and this one does not send it. ${advice}`)
      drawn.add(name)
    } else if (this.onUnknown && number) this.onUnknown(name, number)
    else {
      const others = [...this.known.keys(), ...(rows?.columns ?? []), ...(each ? [each.item] : [])]
      const hint = each ? ` A member of the list’s item is written \${${each.item}.${name}}.` : ''
      source.fail(container, at, unknownWord('variable', name, others) + hint)
    }
  }

  private refuseTautology(entry: JsonObject, { expectations, save }: OwnParts, { expectsOwn }: Uses): void {
    for (const expectation of expectations) {
      const saved = save.find(({ name }) => name === wholeVariable(expectation.operand) && expectsOwn.has(name))
      const isWhole = saved && saved.matches === undefined && saved.part === undefined
      if (isWhole && 'path' in expectation && expectation.path === saved.path)
        this.source.fail(
          entry,
          'expect',
          `This step saves \${${saved.name}} from ${saved.path}, so it cannot test it against itself.`,
        )
    }
  }
}
