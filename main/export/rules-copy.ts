/** The rules file that goes along with an exported session. */
import { UserError } from '@shared/errors'
import { prettyJson } from '@shared/json/format'
import { asArray, asObject, isJsonNumber, isJsonObject, type Json, parseJson, printJson } from '@shared/json/value'
import { isJsonText } from '../redact/json-walk'
import type { Redactor } from '../redact/redactor'
import { changeNotes, notesPath, notesText, parseNotes } from '../session/notes'
import type { Step } from '../session/step'
import { readSteps } from '../session/steps'
import { writeWholeFile } from '../util/write-file'

/** By the number of a step in a session, its number in a part of that session. */
async function numbersInPart(whole: string, part: string): Promise<Map<number, number>> {
  const [all, kept] = [(await readSteps(whole)).steps, (await readSteps(part)).steps]
  const numbers = new Map<number, number>()
  const isSame = (a: Step, b: Step | undefined): boolean =>
    a.method === b?.method && a.sent.t === b.sent.t && (b.isRedacted === true || a.params === b.params)
  for (const step of all) if (isSame(step, kept[numbers.size])) numbers.set(step.number, numbers.size + 1)
  return numbers
}

/** Undefined when the value is about a step that the part lacks. */
function renumbered(value: Json, numbers: Map<number, number>): Json | undefined {
  if (Array.isArray(value)) return value.map((item) => renumbered(item, numbers)).filter((item) => item !== undefined)
  if (!isJsonObject(value)) return value
  const result = new Map<string, Json>()
  for (const [key, item] of value) {
    const number = key === 'step' && isJsonNumber(item) ? numbers.get(Number(item.number)) : null
    const next = number === null ? renumbered(item, numbers) : number && { number: String(number) }
    if (next === undefined || next === 0) return undefined
    result.set(key, next)
  }
  return result
}

function rulesOfPart(text: string, numbers: Map<number, number>): string {
  const notes = asObject(parseJson(text, { lenient: true }))
  if (notes.has('rules')) notes.set('rules', renumbered(asArray(notes.get('rules')), numbers) ?? [])
  const settings = [...asObject(notes.get('steps'))].flatMap(([step, setting]) =>
    numbers.has(Number(step)) ? [[String(numbers.get(Number(step))), setting] as const] : [],
  )
  if (notes.has('steps')) notes.set('steps', new Map(settings))
  return `${prettyJson(printJson(notes))}\n`
}

/** Whether replacing a rules file by another loses nothing: no rule, setting or comment. */
function isContainedIn(old: string, text: string): boolean {
  if (old.trim() === '' || old === text) return true
  if (!isJsonText(old)) return false
  const partsOf = (file: string): string[] =>
    [...asObject(parseJson(file, { lenient: true }))].flatMap(([key, value]) => {
      if (key === 'name') return []
      const items = Array.isArray(value) || isJsonObject(value) ? [...value.entries()] : [[0, value] as const]
      return items.map(([at, item]) => `${key} ${typeof at === 'string' ? at : ''} ${printJson(item)}`)
    })
  const kept = new Set(partsOf(text))
  return partsOf(old).every((part) => kept.has(part))
}

export class RulesCopy {
  private constructor(
    private readonly session: string,
    private readonly text: string,
  ) {}

  /** Throws if the file has a mistake, since the copy could not be replayed. The redactor studies it. */
  static async read(session: string, redactor: Redactor | undefined): Promise<RulesCopy> {
    const text = await notesText(session)
    parseNotes(text, notesPath(session))
    if (text.trim() !== '')
      for (const form of [text, printJson(parseJson(text, { lenient: true }))]) redactor?.studyText(form)
    return new RulesCopy(session, text)
  }

  /** The text for an export, which has been written, without its secrets. Blank when the session has no rules file. */
  async textFor(target: string, isPart: boolean, redactor: Redactor | undefined): Promise<string> {
    const needsNumbers = isPart && /"steps?"/.test(this.text)
    const text = needsNumbers ? rulesOfPart(this.text, await numbersInPart(this.session, target)) : this.text
    const redacted = redactor?.line(Buffer.from(text))?.toString() ?? text
    try {
      parseNotes(redacted, notesPath(target))
    } catch {
      throw new UserError(
        `${target} was written without its rules: a rule in ${notesPath(this.session)} spells out a secret. Reword it.`,
      )
    }
    return redacted
  }
}

export interface RulesWritten {
  rulesFile?: string
  remarks: string[]
}

/** Writes the rules file of an export. One that is there already is somebody's work, and is never lost. */
export async function writeRules(target: string, text: string): Promise<RulesWritten> {
  const file = notesPath(target)
  const old = await notesText(target)
  const { name, ...rest } = parseNotes(text, file)
  const isOnlyName = JSON.stringify(rest) === JSON.stringify(parseNotes('', file))
  if (isOnlyName && !isContainedIn(old, text || '{}')) {
    if (name !== undefined) await changeNotes(target, { name })
    return { remarks: [`${file} was there already, and its rules apply to this export.`] }
  }
  if (text.trim() === '') return { remarks: [] }
  const isLost = !isContainedIn(old, text)
  if (isLost) await writeWholeFile(`${file}.bak`, old, { newMode: 0o600 })
  await writeWholeFile(file, text)
  return { rulesFile: file, remarks: isLost ? [`The rules file that was there is now ${file}.bak.`] : [] }
}
