/** The file beside a session: its name, notes, rules and step settings. People edit it, so their layout is kept. */
import { applyEdits, modify } from 'jsonc-parser'
import { z } from 'zod'
import { checkPath } from '@shared/diff/path'
import { codeOf, messageOf, UserError } from '@shared/errors'
import { asObject, isJsonObject, type Json, parseJson, printJson } from '@shared/json/value'
import type { NotesChange, Rule, SessionNotes } from '@shared/replay'
import { readTextFile } from '../util/text-file'
import { writeWholeFile } from '../util/write-file'

const FORMAT = 1

export const notesPath = (session: string): string => `${session.replace(/\.jsonl$/i, '')}.wirescope.json`

const checked = (check: (text: string) => unknown): z.ZodString =>
  z.string().superRefine((text, context) => {
    try {
      check(text)
    } catch (error) {
      context.addIssue({ code: 'custom', message: messageOf(error) })
    }
  })
const scope = {
  step: z.int().positive().optional(),
  tool: z.string().optional(),
  method: z.string().optional(),
  note: z.string().optional(),
}
const path = checked(checkPath)

/** Strict, because a misspelt scope would quietly widen a rule to every step. */
export const ruleSchema: z.ZodType<Rule> = z.discriminatedUnion('rule', [
  z.strictObject({ rule: z.enum(['ignore', 'type', 'unordered', 'link']), path, ...scope }),
  z.strictObject({ rule: z.literal('regex'), path, pattern: checked((text) => new RegExp(text)), ...scope }),
  z.strictObject({ rule: z.literal('tolerance'), path, within: z.number().nonnegative(), ...scope }),
  z.strictObject({ rule: z.literal('budget'), ms: z.number().positive(), ...scope }),
])
const setting = z
  .strictObject({ skip: z.boolean(), note: z.string(), arguments: z.record(z.string(), z.unknown()) })
  .partial()
const schema = z.strictObject({
  wirescope: z.number().optional(),
  name: z.string().optional(),
  notes: z.string().optional(),
  rules: z.array(ruleSchema).default([]),
  steps: z.record(z.string().regex(/^\d+$/), setting).default({}),
})

async function textOf(session: string): Promise<string> {
  try {
    return await readTextFile(notesPath(session))
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return ''
    throw error
  }
}

function parseNotes(text: string, file: string): SessionNotes {
  let exact: Json
  try {
    exact = parseJson(text.trim() === '' ? '{}' : text, { lenient: true })
  } catch (error) {
    throw new UserError(`${file}, ${messageOf(error)}.`)
  }
  const plain: unknown = JSON.parse(printJson(exact))
  if (z.object({ wirescope: z.number().gt(FORMAT) }).safeParse(plain).success) {
    throw new UserError(`${file} was made by a newer Wirescope. Upgrade to use it.`)
  }
  const { data, error } = schema.safeParse(plain)
  if (!data) throw new UserError(`${file} has a mistake:\n${z.prettifyError(error)}`)
  const steps = Object.entries(data.steps).map(([number, { skip, note }]) => {
    const given = asObject(asObject(asObject(exact).get('steps')).get(number)).get('arguments')
    return [Number(number), { skip, note, arguments: isJsonObject(given) ? printJson(given) : undefined }] as const
  })
  return { name: data.name, notes: data.notes, rules: data.rules, steps: Object.fromEntries(steps) }
}

export async function readNotes(session: string): Promise<SessionNotes> {
  return parseNotes(await textOf(session), notesPath(session))
}

/** Stands in for exact JSON while the editing library, which takes JavaScript values, places it. */
const HOLE = '\u0000arguments'

let queue: Promise<unknown> = Promise.resolve()

export function changeNotes(session: string, change: NotesChange): Promise<SessionNotes> {
  const changed = queue.then(async () => {
    const file = notesPath(session)
    let text = (await textOf(session)).trim() ? await textOf(session) : `{\n  "wirescope": ${FORMAT}\n}\n`
    const { rules } = parseNotes(text, file)
    const formattingOptions = { insertSpaces: true, tabSize: 2, eol: text.includes('\r\n') ? '\r\n' : '\n' }
    const set = (at: Array<string | number>, value: unknown): void => {
      text = applyEdits(text, modify(text, at, value, { formattingOptions }))
    }

    if ('name' in change) set(['name'], change.name || undefined)
    else if ('notes' in change) set(['notes'], change.notes || undefined)
    else if ('removeRule' in change) set(['rules', change.removeRule], undefined)
    else if ('addRules' in change) {
      const known = new Set(rules.map((rule) => JSON.stringify(rule)))
      for (const rule of change.addRules)
        if (!known.has(JSON.stringify(ruleSchema.parse(rule)))) set(['rules', -1], rule)
    } else {
      const { skip, note, arguments: given } = change.setting
      const entry = { skip: skip || undefined, note: note || undefined, arguments: given && HOLE }
      set(['steps', String(change.step)], {})
      set(['steps', String(change.step)], Object.values(entry).some(Boolean) ? entry : undefined)
      if (given) text = text.replace(JSON.stringify(HOLE), () => printJson(parseJson(given)))
    }
    const notes = parseNotes(text, file)
    await writeWholeFile(file, text)
    return notes
  })
  queue = changed.catch(() => {})
  return changed
}
