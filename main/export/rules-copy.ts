/** The rules file that goes along with an exported session. */
import { UserError } from '@shared/errors'
import { prettyJson } from '@shared/json/format'
import { asArray, asObject, isJsonNumber, isJsonObject, type Json, parseJson, printJson } from '@shared/json/value'
import type { Exported } from '@shared/sessions'
import { isJsonText } from '../redact/json-walk'
import type { Redactor } from '../redact/redactor'
import { changeNotes, notesPath, notesText, parseNotes } from '../session/notes'
import type { Step } from '../session/step'
import { readSteps } from '../session/steps'
import { writeWholeFile } from '../util/write-file'

/** By the number of a step in a session, its number in a part of that session. */
async function numbersInPart(whole: string, part: string): Promise<Map<number, number>> {
  const { steps: all } = await readSteps(whole)
  const { steps: kept } = await readSteps(part)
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
    const isStep = key === 'step' && isJsonNumber(item)
    if (isStep && !numbers.has(Number(item.number))) return undefined
    const next = isStep ? { number: String(numbers.get(Number(item.number))) } : renumbered(item, numbers)
    if (next === undefined) return undefined
    result.set(key, next)
  }
  return result
}

function rulesOfPart(text: string, numbers: Map<number, number>): string {
  const notes = asObject(parseJson(text, { lenient: true }))
  if (notes.has('rules')) notes.set('rules', renumbered(asArray(notes.get('rules')), numbers) ?? [])
  const settings = new Map<string, Json>()
  for (const [step, setting] of asObject(notes.get('steps')))
    if (numbers.has(Number(step))) settings.set(String(numbers.get(Number(step))), setting)
  if (notes.has('steps')) notes.set('steps', settings)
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

/** Shows a session's rules file to the redactor. Throws if it has a mistake, since the copy could not be replayed. */
export async function readRules(session: string, redactor: Redactor): Promise<string> {
  const text = await notesText(session)
  parseNotes(text, notesPath(session))
  if (text.trim() !== '')
    for (const form of [text, printJson(parseJson(text, { lenient: true }))]) redactor.studyText(form)
  return text
}

/** The rules for an export that has been written, without their secrets. Blank when the session has no rules file. */
export async function rulesForExport(
  rules: string,
  { session, target, isPart }: { session: string; target: string; isPart: boolean },
  redactor: Redactor,
): Promise<string> {
  const text = isPart && /"steps?"/.test(rules) ? rulesOfPart(rules, await numbersInPart(session, target)) : rules
  const redacted = redactor.line(Buffer.from(text))?.toString() ?? text
  try {
    parseNotes(redacted, notesPath(target))
  } catch {
    throw new UserError(
      `${target} was written without its rules: a rule in ${notesPath(session)} spells out a secret. Reword it.`,
    )
  }
  return redacted
}

/** Writes the rules file of an export. One that is there already is somebody's work, and is never lost. */
export async function writeRules(target: string, text: string): Promise<Pick<Exported, 'rulesFile' | 'remarks'>> {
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
