/** Makes an exported session a test: it gets a name, a way to be given its secrets, and the command that runs it. */
import { member } from '@shared/json/text'
import { REDACTED } from '@shared/secrets'
import type { Server } from '@shared/server'
import type { SavedTest } from '@shared/sessions'
import { replyText } from '../protocol/reply'
import type { Redactor } from '../redact/redactor'
import { editNotes, notesPath, parseNotes } from '../session/notes'
import { readSteps } from '../session/steps'
import { replayCommand } from './test-command'

export interface TestPlan {
  /** By default, the session keeps the one it has. */
  name?: string
  /** The saved servers, among which the session's own may be. They hold variables where their secrets were. */
  servers: Server[]
  /** The folder that the user is working in, if that is known. */
  current?: string
}

const MARKS = new RegExp(`(${REDACTED.source})(?::(number|boolean|array|object))?`, 'g')

const variableOf = (mark: string): string => `WIRESCOPE_SECRET_${mark.replaceAll('*', '')}`

/** `rules` is the text of the rules file that goes with `target`. */
export async function asTest(
  target: string,
  rules: string,
  { name, servers, current }: TestPlan,
  redactor: Redactor,
): Promise<{ rules: string; test: SavedTest; remarks: string[] }> {
  const file = notesPath(target)
  const recording = await readSteps(target)
  const { steps: settings } = parseNotes(rules, file)
  let text = name ? editNotes(rules, { name: redactor.text(name) }, file) : rules
  const remarks: string[] = []
  /** A replay follows what the server handed out, such as a token from a login. The rest must come from outside. */
  const handedOut = new Set<string>()
  const needed = new Map<string, number>()

  for (const { number, params = '{}', answer } of recording.steps) {
    const setting = settings[number] ?? {}
    const given = setting.arguments ?? member(params, 'arguments')
    const sent = setting.skip ? [] : [...(setting.arguments ?? params).matchAll(MARKS)]
    const open = sent.filter(([, mark = '']) => !handedOut.has(mark))
    const canBeGiven = ([whole, , type]: RegExpExecArray): boolean =>
      type === undefined && given?.includes(whole) === true
    if (!open.every(canBeGiven))
      remarks.push(
        `Step ${number} sends a redacted value that no variable can stand for. Give it arguments, or skip it.`,
      )
    else if (given && open.length > 0) {
      for (const [mark] of open) if (!needed.has(mark)) needed.set(mark, number)
      const filled = given.replace(MARKS, (mark) => (needed.has(mark) ? `\${env:${variableOf(mark)}}` : mark))
      text = editNotes(text, { step: number, setting: { ...setting, arguments: filled } }, file)
    }
    for (const [, mark = ''] of (answer ? replyText(answer) : '').matchAll(MARKS))
      if (!needed.has(mark)) handedOut.add(mark)
  }

  const { folder, command, variables } = replayCommand(target, servers, current)
  const values = new Map(needed.size > 0 ? redactor.found.values().map((value) => [value.mark, value]) : [])
  for (const [mark, step] of needed) {
    const { hint = mark, reason = 'redacted' } = values.get(mark) ?? {}
    variables.push({ name: variableOf(mark), meaning: `${hint}, ${reason}, sent in step ${step}` })
  }
  return { rules: text, test: { folder, command, variables }, remarks }
}
