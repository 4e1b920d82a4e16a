/** The rules file that goes along with an exported session. */
import { dirname, isAbsolute, relative, resolve, sep } from 'node:path'
import { applyEdits, modify } from 'jsonc-parser'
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
import { redactedRules, studyRules } from './redacted-rules'

/** Each step of an export, with the step of the session that it was made of. */
async function stepPairs(session: string, target: string): Promise<Array<[original: Step, exported: Step]>> {
  const { steps: all } = await readSteps(session, { withNotifications: true })
  const { steps: kept } = await readSteps(target, { withNotifications: true })
  const pairs: Array<[Step, Step]> = []
  for (const step of all) {
    const next = kept[pairs.length]
    const isSent = step.method === next?.method && step.sent.t === next.sent.t
    if (isSent && (next.isRedacted === true || step.params === next.params)) pairs.push([step, next])
  }
  return pairs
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
      if (key === 'name' || key === 'marks') return []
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
  if (text.trim() !== '') studyRules(text, redactor)
  return text
}

/** The folders that a rules file names are taken from its own, so in a copy elsewhere they are spelt anew. */
function moved(text: string, from: string, to: string): string {
  const { setup, folders = {} } = parseNotes(text, from)
  const respelt = (folder: string): string =>
    relative(dirname(to), resolve(dirname(from), folder)).replaceAll(sep, '/') || '.'
  const changes: Array<[place: string[], folder: string]> = Object.entries(folders)
    .filter(([, folder]) => !isAbsolute(folder) && !/^[~$]/.test(folder))
    .map(([name, folder]) => [['folders', name], folder])
  if (setup?.cwd !== undefined && !/^[~$]/.test(setup.cwd)) changes.push([['setup', 'cwd'], setup.cwd])
  return changes.reduce((sofar, [place, folder]) => applyEdits(sofar, modify(sofar, place, respelt(folder), {})), text)
}

interface Copy {
  session: string
  target: string
  isPart: boolean
  isTest: boolean
}

/**
 * The rules for an export that has been written, without their secrets and with the shape of each mark. Blank when the
 * session has no rules file, and the export is no test or has no marks.
 */
export async function rulesForExport(
  rules: string,
  { session, target, isPart, isTest }: Copy,
  redactor: Redactor,
): Promise<string> {
  const file = notesPath(target)
  const needsNumbers = isPart && /"steps?"/.test(rules)
  const needsShapes = redactor.found.replaced.length > 0 && (isTest || rules.trim() !== '')
  const pairs = needsNumbers || needsShapes ? await stepPairs(session, target) : []
  const numbers = new Map(pairs.map(([original, exported]) => [original.number, exported.number]))
  const text = moved(needsNumbers ? rulesOfPart(rules, numbers) : rules, notesPath(session), file)
  const redacted = redactedRules(text, file, pairs, redactor)
  try {
    parseNotes(redacted, file)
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
  const { name, marks, ...rest } = parseNotes(text, file)
  const isOnlyName = JSON.stringify(rest) === JSON.stringify(parseNotes('', file))
  if (isOnlyName && !isContainedIn(old, text || '{}')) {
    if (name !== undefined) await changeNotes(target, { name })
    // The marks of the new export have their own numbers.
    if (marks || old.includes('"marks"')) await changeNotes(target, { marks: marks ?? {} })
    return { remarks: [`${file} was there already, and its rules apply to this export.`] }
  }
  if (text.trim() === '') return { remarks: [] }
  const isLost = !isContainedIn(old, text)
  if (isLost) await writeWholeFile(`${file}.bak`, old, { newMode: 0o600 })
  await writeWholeFile(file, text)
  return { rulesFile: file, remarks: isLost ? [`The rules file that was there is now ${file}.bak.`] : [] }
}
