/** What a user types into a rules file. The file is committed, so the arguments of its steps hold no secret. */
import { slotAt } from '@shared/diff/path'
import { type JsonText, member } from '@shared/json/text'
import { asString, type Json, parseJson, printJson } from '@shared/json/value'
import type { NotesChange, SessionNotes, Setup } from '@shared/replay'
import { markedType, REDACTED } from '@shared/secrets'
import { hasVariable } from '@shared/variables'
import { describeKept, keepVariables, keptVariables } from '../config/file-variables'
import { replaceSecrets, variableFor, type Variables } from '../redact/for-file'
import { variableOfMark } from '../redact/marks'
import { fillMarks } from '../replay/mark-places'
import { agreeTo, hasAgreedTo } from '../run/agreements'
import { placeSetup } from '../run/setup'
import { changeNotes, notesPath, readNotes } from '../session/notes'
import { readSteps } from '../session/steps'
import { redactorForTyped } from './file-secrets'

/** Whatever is typed where an export has a mark is a secret, whether it looks like one or not. */
function withoutMarkValues(recorded: Json, typed: Json, nameFor: (mark: string, secret: string) => string): void {
  const [, places] = fillMarks(recorded, typed, { choose: ({ value }) => value })
  // The last span of a text goes first, so that the others stay where they are.
  for (const { mark, by, otherAddress, otherSpan } of places.toReversed()) {
    const slot = otherAddress.length > 0 ? slotAt(typed, otherAddress) : undefined
    const secret = asString(by) ?? printJson(by)
    if (!slot || by === null || secret === '' || REDACTED.test(secret) || hasVariable(secret)) continue
    const name = nameFor(mark.replace(/:\w+$/, ''), secret)
    const text = asString(slot.value)
    // Only a text can hold a variable. The mark of another type is filled from its own variable.
    if (text === undefined || !otherSpan) slot.set(markedType(mark) === 'string' ? `\${env:${name}}` : mark)
    else slot.set(`${text.slice(0, otherSpan.start)}\${env:${name}}${text.slice(otherSpan.end)}`)
  }
}

async function withoutSecrets(session: string, step: number, given: JsonText): Promise<[JsonText, Variables]> {
  const { steps: settings } = await readNotes(session)
  const others = JSON.stringify({ ...settings, [step]: undefined })
  // A value that only this step uses is replaced, as when it was mistyped.
  const kept = Object.entries(await keptVariables(notesPath(session)))
  const variables = new Map(kept.filter(([name]) => `${others} ${given}`.includes(`\${env:${name}}`)))
  const used: Variables = new Map()
  const nameFor = (secret: string, key: string): string => {
    const name = variableFor(secret, key, variables)
    used.set(name, secret)
    return name
  }
  const recorded = member((await readSteps(session)).steps[step - 1]?.params, 'arguments') ?? '{}'
  const typed = parseJson(given)
  withoutMarkValues(parseJson(recorded), typed, (mark, secret) => nameFor(secret, variableOfMark(mark)))
  const safe = replaceSecrets(typed, await redactorForTyped(), (secret, key, isNumber) =>
    isNumber || hasVariable(secret) ? undefined : `\${env:${nameFor(secret, key)}}`,
  )
  return [used.size > 0 ? printJson(safe) : given, used]
}

/**
 * A command that the user has typed needs no question. One that is an edit of a stranger's still does, since it keeps
 * that one's folder and perhaps its words.
 */
async function changeSetup(session: string, setup: Setup): Promise<SessionNotes> {
  const file = notesPath(session)
  const { setup: old } = await readNotes(session)
  const isOwn = !old || (await hasAgreedTo(placeSetup(old, file)))
  const notes = await changeNotes(session, { setup })
  if (isOwn) await agreeTo(placeSetup(setup, file))
  return notes
}

/** `remark` tells the user of the variables that now stand for secrets. */
export async function changeTypedNotes(
  session: string,
  change: NotesChange,
): Promise<SessionNotes & { remark?: string }> {
  if ('setup' in change && change.setup) return changeSetup(session, change.setup)
  if (!('setting' in change) || change.setting.arguments === undefined) return changeNotes(session, change)
  const [safe, variables] = await withoutSecrets(session, change.step, change.setting.arguments)
  await keepVariables(notesPath(session), Object.fromEntries(variables))
  const notes = await changeNotes(session, { ...change, setting: { ...change.setting, arguments: safe } })
  return variables.size > 0 ? { ...notes, remark: await describeKept([...variables.keys()]) } : notes
}
