/** Puts a server's sampling and elicitation requests to the person at the terminal. */
import { contentBlocks, truncate } from '@shared/content'
import { compactJson } from '@shared/json/format'
import { elements, type JsonText, member, members, objectText, quote, stringAt } from '@shared/json/text'
import { tryParseJson } from '@shared/json/value'
import { validate } from '../schema/validate'
import { elicited, sampled } from '../client/answers'
import { errorReply, type Reply } from '../protocol/reply'
import type { Terminal } from './terminal'
import { typedValue } from './typed-value'

const LONGEST = 4000

const wordsOf = (value: JsonText): string => stringAt(value) ?? value
const shown = (text = ''): string => truncate(text, LONGEST)

const contentOf = (message: JsonText): string =>
  contentBlocks(message)
    .map((block) => shown(stringAt(block, 'text') ?? `(${stringAt(block, 'type')})`))
    .join('\n')

export async function askSampling(
  terminal: Terminal,
  params: JsonText | undefined,
  signal: AbortSignal,
): Promise<Reply> {
  const system = shown(stringAt(params, 'systemPrompt'))
  const tools = elements(member(params, 'tools')).map((tool) => stringAt(tool, 'name'))
  const lines = [
    'The server asks a model:',
    system && `  system: ${system}`,
    ...elements(member(params, 'messages')).map((message) => `  ${stringAt(message, 'role')}: ${contentOf(message)}`),
    tools.length > 0 && `  tools: ${tools.join(', ')}`,
    'Type its answer, or a whole result as JSON with "content". An empty line refuses.',
  ]
  terminal.say(lines.filter(Boolean).join('\n'))
  const typed = (await terminal.ask('model> ', signal))?.trim()
  if (!typed) return errorReply(-1, 'The user refused the sampling request.')
  const isResult = tryParseJson(typed) !== undefined && member(typed, 'content') !== undefined
  return sampled(isResult ? compactJson(typed) : quote(typed))
}

function choicesOf(schema: JsonText): string[] {
  const titled = elements(member(schema, 'oneOf') ?? member(schema, 'anyOf')).map((one) => member(one, 'const'))
  return [...elements(member(schema, 'enum')), ...titled].filter((choice) => choice !== undefined).map(wordsOf)
}

function describeType(schema: JsonText): string {
  const type = stringAt(schema, 'type')
  const choices = choicesOf(member(schema, 'items') ?? schema).join(', ')
  if (type === 'boolean') return 'y or n'
  if (type === 'array') return `any of ${choices}`
  return choices || (stringAt(schema, 'format') ?? type ?? 'text')
}

/** Gives undefined when the input has ended. A field that the user skips is left out. */
async function askForm(
  terminal: Terminal,
  form: JsonText | undefined,
  signal: AbortSignal,
): Promise<JsonText | undefined> {
  const required = elements(member(form, 'required')).map(wordsOf)
  const values = new Map<string, JsonText | undefined>()
  for (const [name, schema] of members(member(form, 'properties'))) {
    const about = stringAt(schema, 'description') ?? stringAt(schema, 'title')
    if (about) terminal.say(`  ${shown(about)}`)
    const fallback = member(schema, 'default')
    const need = required.includes(name) ? 'required' : 'optional'
    const hint = `${describeType(schema)}; ${fallback === undefined ? need : `default ${fallback}`}`
    while (!values.has(name)) {
      const typed = await terminal.ask(`${name} (${hint}): `, signal)
      if (typed === undefined) return undefined
      const value = typed.trim() === '' ? fallback : typedValue(typed.trim(), schema)
      const missing = required.includes(name) ? 'It is required.' : undefined
      const problem = value === undefined ? missing : validate(schema, value).problems[0]?.message
      if (problem) terminal.say(`  ${problem}`)
      else values.set(name, value)
    }
  }
  return objectText(Object.fromEntries(values))
}

export async function askElicitation(
  terminal: Terminal,
  params: JsonText | undefined,
  signal: AbortSignal,
): Promise<Reply> {
  const url = stringAt(params, 'mode') === 'url' ? stringAt(params, 'url') : undefined
  terminal.say(`The server asks: ${shown(stringAt(params, 'message'))}`)
  if (url) terminal.say(`If you agree, open this address yourself: ${shown(url)}`)
  while (true) {
    const typed = (await terminal.ask('Accept, decline or cancel? [A/d/c] ', signal))?.trim().toLowerCase()
    if (typed === undefined || /^c(?:ancel)?$/.test(typed)) return elicited('cancel')
    if (/^(?:d|decline|no?)$/.test(typed)) return elicited('decline')
    if (!/^(?:|a|accept|y|yes)$/.test(typed)) continue
    if (url) return elicited('accept')
    const content = await askForm(terminal, member(params, 'requestedSchema'), signal)
    return content === undefined ? elicited('cancel') : elicited('accept', content)
  }
}
