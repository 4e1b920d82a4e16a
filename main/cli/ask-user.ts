/** Puts a server's sampling and elicitation requests to the person at the terminal. */
import { contentInWords, truncate } from '@shared/content'
import { compactJson } from '@shared/json/format'
import { elements, type JsonText, member, members, objectText, quote, stringAt } from '@shared/json/text'
import { tryParseJson } from '@shared/json/value'
import { validate } from '../schema/validate'
import { elicited, sampled } from '../client/answers'
import { errorReply, type Reply } from '../protocol/reply'
import { typedValue } from './typed-value'

const LONGEST = 4000

const wordsOf = (value: JsonText): string => stringAt(value) ?? value
const shown = (text = ''): string => truncate(text, LONGEST)

/** The terminal, for as long as the server waits for this answer. `ask` gives undefined when that or the input has ended. */
interface User {
  say(message: string): void
  ask(prompt: string): Promise<string | undefined>
}

export async function askSampling(user: User, params: JsonText | undefined): Promise<Reply> {
  const system = shown(stringAt(params, 'systemPrompt'))
  const tools = elements(member(params, 'tools')).map((tool) => stringAt(tool, 'name'))
  const messages = elements(member(params, 'messages'))
  const lines = [
    'The server asks a model:',
    system && `  system: ${system}`,
    ...messages.map((message) => `  ${stringAt(message, 'role')}: ${shown(contentInWords(message))}`),
    tools.length > 0 && `  tools: ${tools.join(', ')}`,
    'Type its answer, or a whole result as JSON with "content". An empty line refuses.',
  ]
  user.say(lines.filter(Boolean).join('\n'))
  const typed = (await user.ask('model> '))?.trim()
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
async function askForm(user: User, form: JsonText | undefined): Promise<JsonText | undefined> {
  const required = elements(member(form, 'required')).map(wordsOf)
  const values = new Map<string, JsonText | undefined>()
  for (const [name, schema] of members(member(form, 'properties'))) {
    const about = stringAt(schema, 'description') ?? stringAt(schema, 'title')
    if (about) user.say(`  ${shown(about)}`)
    const fallback = member(schema, 'default')
    const need = required.includes(name) ? 'required' : 'optional'
    const hint = `${describeType(schema)}; ${fallback === undefined ? need : `default ${fallback}`}`
    while (!values.has(name)) {
      const typed = await user.ask(`${name} (${hint}): `)
      if (typed === undefined) return undefined
      const value = typed.trim() === '' ? fallback : typedValue(typed.trim(), schema)
      const missing = required.includes(name) ? 'It is required.' : undefined
      const problem = value === undefined ? missing : validate(schema, value).problems[0]?.message
      if (problem) user.say(`  ${problem}`)
      else values.set(name, value)
    }
  }
  return objectText(Object.fromEntries(values))
}

export async function askElicitation(user: User, params: JsonText | undefined): Promise<Reply> {
  const url = stringAt(params, 'mode') === 'url' ? stringAt(params, 'url') : undefined
  user.say(`The server asks: ${shown(stringAt(params, 'message'))}`)
  if (url) user.say(`If you agree, open this address yourself: ${shown(url)}`)
  while (true) {
    const typed = (await user.ask('Accept, decline or cancel? [A/d/c] '))?.trim().toLowerCase()
    if (typed === undefined || /^c(?:ancel)?$/.test(typed)) return elicited('cancel')
    if (/^(?:d|decline|no?)$/.test(typed)) return elicited('decline')
    if (!/^(?:|a|accept|y|yes)$/.test(typed)) continue
    if (url) return elicited('accept')
    const content = await askForm(user, member(params, 'requestedSchema'))
    return content === undefined ? elicited('cancel') : elicited('accept', content)
  }
}
