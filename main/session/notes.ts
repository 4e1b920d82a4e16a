/** The file beside a session: its name, notes, rules and step settings. People edit it, so their layout is kept. */
import { applyEdits, findNodeAtLocation, modify, parse, parseTree } from 'jsonc-parser'
import { z } from 'zod'
import { checkPath } from '@shared/diff/jsonpath'
import { Template, VALUE } from '@shared/diff/template'
import { codeOf, messageOf, UserError } from '@shared/errors'
import { asObject, isJsonObject, type Json, parseJson, printJson } from '@shared/json/value'
import type { NotesChange, Rule, SessionNotes } from '@shared/replay'
import { MAX_TIMEOUT_SECONDS } from '@shared/server'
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
const template = checked((text) => new Template(text))
const valueTemplate = checked((text) => new Template(VALUE, text))
const count = z.int().nonnegative().optional()
const match = z.array(z.int().positive()).optional()

/** Strict, because a misspelt scope would quietly widen a rule to every step. */
export const ruleSchema: z.ZodType<Rule> = z.discriminatedUnion('rule', [
  z.strictObject({ rule: z.enum(['ignore', 'type', 'optional', 'grows', 'padding']), path, ...scope }),
  z.strictObject({
    rule: z.literal('list'),
    path,
    by: z.enum(['line', 'paragraph', 'phrase']).optional(),
    head: count,
    tail: count,
    size: z.int().positive().optional(),
    newest: z.enum(['first', 'last']).optional(),
    own: count,
    full: count,
    most: count,
    filled: z.string().min(1).optional(),
    ids: z.enum(['rising', 'falling']).optional(),
    times: z.enum(['rising', 'falling']).optional(),
    anyOrder: z.boolean().optional(),
    anyShape: z.boolean().optional(),
    ...scope,
  }),
  z.strictObject({ rule: z.literal('unordered'), path, by: z.literal('line').optional(), ...scope }),
  z.strictObject({ rule: z.literal('template'), path, template, match, ...scope }),
  z.strictObject({
    rule: z.literal('link'),
    path,
    value: valueTemplate.optional(),
    template: checked((text) => new Template(text, '{text}')).optional(),
    match,
    to: z.array(z.strictObject({ step: z.int().positive(), path, match })).optional(),
    ...scope,
  }),
  z.strictObject({
    rule: z.literal('unrelated'),
    path: path.refine(
      (text) => !/^\$\.(?:result|error)\b/.test(text),
      'this rule is for a request: begin its path with $.params.',
    ),
    match,
    ...scope,
  }),
  z.strictObject({ rule: z.literal('keys'), path, template, ...scope }),
  z.strictObject({ rule: z.literal('regex'), path, pattern: checked((text) => new RegExp(text)), ...scope }),
  z.strictObject({ rule: z.literal('tolerance'), path, within: z.number().nonnegative(), ...scope }),
  z.strictObject({ rule: z.literal('budget'), ms: z.number().positive(), ...scope }),
])
const setting = z
  .strictObject({ skip: z.boolean(), note: z.string(), arguments: z.record(z.string(), z.unknown()) })
  .partial()
const command = z.string().regex(/\S/)
export const setupSchema = z.preprocess(
  (given) => (typeof given === 'string' ? { command: given } : given),
  z.strictObject({
    command,
    args: z.array(z.string()).optional(),
    cwd: z.string().optional(),
    timeout: z.number().positive().max(MAX_TIMEOUT_SECONDS).optional(),
  }),
)
const schema = z.strictObject({
  wirescope: z.number().optional(),
  name: z.string().optional(),
  notes: z.string().optional(),
  learned: z.boolean().optional(),
  notifications: z.boolean().optional(),
  setup: setupSchema.optional(),
  folders: z.record(z.string(), z.string()).optional(),
  marks: z.record(z.string(), z.array(valueTemplate).min(1)).optional(),
  rules: z.array(ruleSchema).default([]),
  steps: z.record(z.string().regex(/^\d+$/), setting).default({}),
})

/** Blank when there is no such file. */
export async function notesText(session: string): Promise<string> {
  try {
    return await readTextFile(notesPath(session))
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return ''
    throw error
  }
}

const RULE_NAMES =
  'ignore, type, template, keys, regex, tolerance, unordered, optional, grows, list, padding, link, unrelated and budget'

function describeIssue(issue: z.core.$ZodIssue, text: string, content: unknown): string {
  const unknown = issue.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : []
  const at = [...issue.path, ...unknown].map((key) => (typeof key === 'number' ? key : String(key)))
  const tree = parseTree(text)
  const node = tree && (findNodeAtLocation(tree, at) ?? findNodeAtLocation(tree, at.slice(0, -1)))
  const line = `line ${text.slice(0, node?.offset).split('\n').length}`
  const given = at.reduce((value, key) => (value as Record<string | number, unknown> | undefined)?.[key], content)
  const unnamed = at.length > 0 ? 'this item' : 'the file'
  const name = typeof at.at(-1) === 'string' ? `"${at.at(-1)}"` : unnamed
  if (unknown.length > 0) return `${line}: ${name} is not known here.`
  if (at[0] === 'setup' && at.length <= 2 && (at[1] ?? 'command') === 'command')
    return `${line}: "setup" should be one command, such as "npm run reset".`
  if (given === undefined) return `${line}: ${name} is missing.`
  if (at.at(-1) === 'rule') return `${line}: there is no rule ${JSON.stringify(given)}. There are ${RULE_NAMES}.`
  if (issue.code === 'custom') return `${line}: ${issue.message}`
  if (issue.code === 'invalid_type') return `${line}: ${name} must be of the type ${issue.expected}.`
  return `${line}: ${name} cannot be ${issue.code === 'invalid_key' ? 'the number of a step' : JSON.stringify(given)}.`
}

export function parseNotes(text: string, file: string): SessionNotes {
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
  if (!data) {
    const mistakes = error.issues.slice(0, 5).map((issue) => `${file}, ${describeIssue(issue, text, plain)}`)
    throw new UserError(mistakes.join('\n'))
  }
  const steps = Object.entries(data.steps).map(([number, { skip, note }]) => {
    const given = asObject(asObject(asObject(exact).get('steps')).get(number)).get('arguments')
    return [Number(number), { skip, note, arguments: isJsonObject(given) ? printJson(given) : undefined }] as const
  })
  const { name, notes, learned, notifications, setup, folders, marks, rules } = data
  return { name, notes, learned, notifications, setup, folders, marks, rules, steps: Object.fromEntries(steps) }
}

export async function readNotes(session: string): Promise<SessionNotes> {
  return parseNotes(await notesText(session), notesPath(session))
}

/** For showing: a file with a mistake gives its name and notes still, and says what is wrong. */
export async function peekAtNotes(session: string): Promise<SessionNotes> {
  let text = ''
  try {
    text = await notesText(session)
    return parseNotes(text, notesPath(session))
  } catch (error) {
    const words = z.string().optional().catch(undefined)
    const { data } = z.object({ name: words, notes: words }).safeParse(parse(text))
    return { ...data, rules: [], steps: {}, problem: messageOf(error) }
  }
}

/** Stands in for exact JSON while the editing library, which takes JavaScript values, places it. */
const PLACEHOLDER = '\u0000arguments'

/** A rule takes one line, and one more for each place of a link, so that a review shows which rule has changed. */
function ruleText(json: string, eol: string): string {
  const inline = (value: object): string => JSON.stringify(value, null, 1).replace(/\n */g, ' ')
  const { to, ...rule } = JSON.parse(json) as { to?: object[] }
  if (!to) return inline(rule)
  return `${inline(rule).slice(0, -2)}, "to": [${to.map((place) => `${eol}      ${inline(place)}`).join(',')}${eol}    ] }`
}

/** The text of a rules file after a change. */
export function editNotes(given: string, change: NotesChange, file: string): string {
  let text = given.trim() ? given : `{\n  "wirescope": ${FORMAT}\n}\n`
  const { rules } = parseNotes(text, file)
  const formattingOptions = { insertSpaces: true, tabSize: 2, eol: text.includes('\r\n') ? '\r\n' : '\n' }
  const set = (at: Array<string | number>, value: unknown): void => {
    text = applyEdits(text, modify(text, at, value, { formattingOptions }))
  }

  if ('name' in change) set(['name'], change.name || undefined)
  else if ('notes' in change) set(['notes'], change.notes || undefined)
  else if ('removeRule' in change) set(['rules', change.removeRule], undefined)
  else if ('notifications' in change) set(['notifications'], change.notifications || undefined)
  else if ('setup' in change) set(['setup'], change.setup ?? undefined)
  else if ('replaceRule' in change) set(['rules', change.replaceRule], change.rule)
  else if ('marks' in change) {
    const lines = Object.entries(change.marks).flatMap(([mark, shapes]) =>
      shapes ? `${formattingOptions.eol}    ${JSON.stringify(mark)}: ${JSON.stringify(shapes)}` : [],
    )
    set(['marks'], lines.length > 0 ? PLACEHOLDER : undefined)
    text = text.replace(JSON.stringify(PLACEHOLDER), () => `{${lines.join(',')}${formattingOptions.eol}  }`)
  } else if ('addRules' in change) {
    if (change.learned) set(['learned'], true)
    const known = new Set(rules.map((rule) => JSON.stringify(rule)))
    const added = [...new Set(change.addRules.map((rule) => JSON.stringify(ruleSchema.parse(rule))))]
    const lines = added.filter((rule) => !known.has(rule)).map((rule) => ruleText(rule, formattingOptions.eol))
    // The library would lay the last rule out again, so it formats only a list that is new.
    const isAfterRule = rules.length > 0
    const lineStart = `${formattingOptions.eol}    `
    if (lines.length > 0 && isAfterRule) text = applyEdits(text, modify(text, ['rules', -1], PLACEHOLDER, {}))
    else if (lines.length > 0) set(['rules', -1], PLACEHOLDER)
    text = text.replace(JSON.stringify(PLACEHOLDER), () => (isAfterRule ? lineStart : '') + lines.join(`,${lineStart}`))
  } else {
    const { skip, note, arguments: given } = change.setting
    const entry = { skip: skip || undefined, note: note || undefined, arguments: given && PLACEHOLDER }
    set(['steps', String(change.step)], {})
    set(['steps', String(change.step)], Object.values(entry).some(Boolean) ? entry : undefined)
    if (given) text = text.replace(JSON.stringify(PLACEHOLDER), () => printJson(parseJson(given)))
  }
  return text
}

let queue: Promise<unknown> = Promise.resolve()

export function changeNotes(session: string, change: NotesChange): Promise<SessionNotes> {
  const changed = queue.then(async () => {
    const file = notesPath(session)
    const text = editNotes(await notesText(session), change, file)
    const notes = parseNotes(text, file)
    await writeWholeFile(file, text)
    return notes
  })
  queue = changed.catch(() => {})
  return changed
}
