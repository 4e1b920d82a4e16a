/** Makes an exported session a test: it gets a name, a way to be given its secrets, and the command that runs it. */
import { member, withMembers } from '@shared/json/text'
import { REDACTED } from '@shared/secrets'
import type { Server } from '@shared/server'
import type { SavedTest } from '@shared/sessions'
import { replyText } from '../protocol/reply'
import { variableOfMark } from '../redact/marks'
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

/** `rules` is the text of the rules file that goes with `target`. */
export async function asTest(
  target: string,
  rules: string,
  { name, servers, current }: TestPlan,
  redactor: Redactor,
): Promise<{ rules: string; test: SavedTest; remarks: string[] }> {
  const file = notesPath(target)
  const recording = await readSteps(target)
  const { steps: settings, setup } = parseNotes(rules, file)
  let text = name ? editNotes(rules, { name: redactor.text(name) }, file) : rules
  const remarks: string[] = []
  /** A replay follows what the server handed out, such as a token from a login. The rest must come from outside. */
  const handedOut = new Set<string>()
  const needed = new Map<string, number>()

  for (const { number, params = '{}', answer, asks } of recording.steps) {
    const setting = settings[number] ?? {}
    const given = setting.arguments ?? member(params, 'arguments')
    const replies = asks.map(({ reply }) => (reply ? replyText(reply) : ''))
    const sent = setting.skip ? '' : [withMembers(params, { arguments: given }), ...replies].join()
    for (const [, mark = ''] of sent.matchAll(MARKS))
      if (!handedOut.has(mark) && !needed.has(mark)) needed.set(mark, number)
    // A replay fills any mark from its variable. Arguments name theirs, so that the rules file shows what CI needs.
    const filled = given?.replace(MARKS, (mark) => (needed.has(mark) ? `\${env:${variableOfMark(mark)}}` : mark))
    if (!setting.skip && filled !== given)
      text = editNotes(text, { step: number, setting: { ...setting, arguments: filled } }, file)
    for (const [, mark = ''] of (answer && !setting.skip ? replyText(answer) : '').matchAll(MARKS))
      if (!needed.has(mark)) handedOut.add(mark)
  }
  if (setup && REDACTED.test(JSON.stringify(setup)))
    remarks.push(`The setup command in ${file} held a secret, and has a mark in its place. Use a variable there.`)

  const { folder, command, variables } = replayCommand(target, servers, current)
  const values = new Map(needed.size > 0 ? redactor.found.values().map((value) => [value.mark, value]) : [])
  for (const [mark, step] of needed) {
    const { hint = mark, reason = 'redacted' } = values.get(mark) ?? {}
    variables.push({ name: variableOfMark(mark), meaning: `${hint}, ${reason}, sent in step ${step}` })
  }
  for (const [, variable = ''] of text.matchAll(/\$\{env:(\w+)\}/g))
    if (!variables.some((known) => known.name === variable))
      variables.push({ name: variable, meaning: 'used in the rules file' })
  return { rules: text, test: { folder, command, variables }, remarks }
}
