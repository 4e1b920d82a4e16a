/** The values of a scenario's variables during a run. Those from the environment and the vault are never shown. */
import { basename } from 'node:path'
import querystring from 'node:querystring'
import { UserError } from '@shared/errors'
import { formatNumber, oneLine } from '@shared/format'
import { quote } from '@shared/json/text'
import { isJsonNumber, isJsonObject, type Json, printJson } from '@shared/json/value'
import { unknownWord } from '@shared/nearest'
import { escapeRegExp } from '@shared/regexp'
import type { Question, Server } from '@shared/server'
import type { Ask } from '../../config/variables'
import { type Draw, Fresh, isFresh, newSeed } from '../../run/fresh'
import { loginEnvironment } from '../../transport/launch'
import { Cell, type RawLookup, typed } from './cells'
import type { ScenarioFile, WrittenStep } from './model'
import { referenceOf, valueOf } from './references'
import { ScenarioFault } from './source'
import { filled, inPath, isOutsideVariable, labelOf, type Lookup, wholeVariable } from './variables'

/** A report cuts a value much shorter, once all other secrets have been taken out. */
const SHOWN_LENGTH = 8000
/** A shorter secret is hidden only where it is a whole value, or every "1" of a report would go. */
const SHORTEST_HIDDEN_INSIDE = 4
/** A server decides how long its list is, and each item is a real call. */
const MOST_ITEMS = 10_000

export type Given = Map<string, Json | Cell>

/** Finds each `${env:…}` and `${secret:…}`, or throws for the first that is not there. */
export async function outsideValues(file: ScenarioFile, server: Server, ask?: Ask): Promise<Map<string, string>> {
  const values = new Map<string, string>()
  const wanted = [...file.variables].filter(([name]) => isOutsideVariable(name))
  if (wanted.length === 0) return values
  const { secretsOfServer } = await import('../../config/secrets')
  const { keptVariables } = await import('../../config/file-variables')
  const env = { ...(await keptVariables(file.path)), ...(await loginEnvironment()) }
  const stored = await secretsOfServer(server)
  for (const [whole, line] of wanted) {
    const [, kind, name = '', fallback] = /^(\w+):(.*?)(?::-(.*))?$/s.exec(whole) ?? []
    const variable = `${kind}:${name}`
    const description = `Line ${line} of the scenario ${file.name} uses it, and the file does not hold it.`
    const question: Question = { variable, description, secret: true }
    const known = kind === 'env' ? env[name] : stored[variable]
    const value = known || (fallback ?? known ?? (await ask?.([question]).catch(() => undefined))?.values[variable])
    if (value === undefined && kind === 'env')
      throw new ScenarioFault(file.path, line, unknownWord('environment variable', name, Object.keys(env)))
    const advice = `The secret "${name}" is not stored for this server. Set it in the environment, or give it with --input.`
    if (value === undefined) throw new ScenarioFault(file.path, line, advice)
    values.set(whole, value)
  }
  return values
}

/** Another name for a cell is still a cell. */
function resolved(value: Json, given: RawLookup): Json | Cell {
  const name = wholeVariable(value)
  return name === undefined ? filled(value, (inner) => typed(given(inner))) : given(name)
}

export class Values {
  private readonly known: Given = new Map()
  /** Each way in which a hidden value may be spelt, longest first, with what is shown for it. */
  private readonly hidden: Array<{ spelling: string; label: string }> = []

  /** The list of each step that runs over one, as it was when the step began. */
  private readonly lists = new Map<WrittenStep, Json[]>()
  private latestRow: { step: WrittenStep; row: number; given: RawLookup } | undefined
  /** The variables as they are outside any step. */
  readonly given: RawLookup

  constructor(
    file: ScenarioFile,
    given: Given,
    outside: Map<string, string>,
    readonly fresh = new Fresh(newSeed(), basename(file.path)),
  ) {
    this.given = this.inPlace(fresh.at('answers'))
    for (const [name, value] of outside) {
      this.known.set(name, new Cell(value, 'outside'))
      const escaped = [quote(value).slice(1, -1), escapeRegExp(value), inPath(value), querystring.escape(value)]
      for (const spelling of new Set([value, ...escaped, value.toUpperCase(), value.toLowerCase()]))
        if (spelling !== '') this.hidden.push({ spelling, label: labelOf(name) })
    }
    this.hidden.sort((a, b) => b.spelling.length - a.spelling.length)
    for (const [name, value] of given) this.known.set(name, value)
    for (const [name, value] of file.vars)
      if (!given.has(name)) this.known.set(name, resolved(value, this.inPlace(fresh.at(`vars ${name}`))))
  }

  readonly lookUp: Lookup = (name) => typed(this.given(name))

  has = (name: string): boolean => this.known.has(name)

  save(name: string, value: Json | Cell | undefined): void {
    if (value === undefined) this.known.delete(name)
    else this.known.set(name, value)
  }

  /** Takes the list of a step with `each: ${list}`. It throws a UserError for one that cannot be run over. */
  takeList(step: WrittenStep, name: string): Json[] {
    const list = typed(this.given(name), ['array'])
    if (!Array.isArray(list))
      throw new UserError(`"each" needs a list, and \${${name}} is ${oneLine(this.show(list), 100)}.`)
    if (list.length > MOST_ITEMS)
      throw new UserError(
        `\${${name}} has ${formatNumber(list.length)} items, and "each" takes at most ${formatNumber(MOST_ITEMS)}.`,
      )
    this.lists.set(step, list)
    return list
  }

  /** A row keeps its fresh values through all its tries. */
  inRow(step: WrittenStep, row: number): RawLookup {
    if (this.latestRow?.step === step && this.latestRow.row === row) return this.latestRow.given
    const { rows, columns, hasRowsInPlace, each, number } = step
    const draw = this.fresh.at(`step ${number} ${row}`)
    const given = this.inPlace(draw, (name) => {
      if (name === each?.item) return this.lists.get(step)?.[row]
      const column = columns.get(name)
      const own = column === undefined ? undefined : rows?.valueAt(row, column)
      if (own === undefined || own instanceof Cell || !hasRowsInPlace) return own
      return resolved(own, this.inPlace(draw))
    })
    this.latestRow = { step, row, given }
    return given
  }

  textsInRow(step: WrittenStep, row: number): Lookup {
    return (name) => typed(this.inRow(step, row)(name), ['string'])
  }

  /** A place's own variables come first, then the scenario's, and a fresh value only where the name is neither. */
  private inPlace(draw: Draw, own?: (name: string) => Json | Cell | undefined): RawLookup {
    const find = (name: string): Json | Cell | undefined => {
      const value = own?.(name)
      return value === undefined ? this.known.get(name) : value
    }
    return (name) => {
      const reference = referenceOf(name, (variable) => find(variable) !== undefined)
      if (reference) return valueOf(name, reference, find(reference.variable) ?? null)
      if (!isFresh(name)) throw new UserError(`${labelOf(name)} has no value.`)
      const { text, isNumber } = draw(name)
      return new Cell(text, isNumber ? undefined : 'outside')
    }
  }

  readonly mask = (text: string): string => {
    for (const { spelling, label } of this.hidden)
      if (text === spelling || spelling.length >= SHORTEST_HIDDEN_INSIDE) text = text.replaceAll(spelling, () => label)
    return text
  }

  /** A value is masked before it is cut, so that no part of a secret is left. */
  readonly show = (value: Json): string => {
    const text = printJson(this.masked(value))
    return text.length > SHOWN_LENGTH ? `${text.slice(0, SHOWN_LENGTH)}…` : text
  }

  private masked(value: Json): Json {
    if (Array.isArray(value)) return value.map((item) => this.masked(item))
    if (isJsonObject(value)) return new Map(Array.from(value, ([key, item]) => [this.mask(key), this.masked(item)]))
    if (isJsonNumber(value)) return { number: this.mask(value.number) }
    return typeof value === 'string' ? this.mask(value) : value
  }
}
