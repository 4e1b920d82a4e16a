/** Answers, written beforehand, to what a server may ask: an answers file, or the `answers` of a scenario's step. */
import { basename, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { UserError } from '@shared/errors'
import { type JsonText, member, members, objectText, quote, stringAt, withMembers } from '@shared/json/text'
import { asString, isJsonObject, type Json, printJson } from '@shared/json/value'
import type { Reply } from '../protocol/reply'

export const ASKED = {
  sampling: 'sampling/createMessage',
  elicitation: 'elicitation/create',
  roots: 'roots/list',
} as const

export type Asked = keyof typeof ASKED

const KINDS = Object.keys(ASKED) as Asked[]
const CAPABILITIES: Record<Asked, JsonText> = {
  sampling: '{"tools":{}}',
  elicitation: '{"form":{},"url":{}}',
  roots: '{}',
}
const ACTIONS = ['accept', 'decline', 'cancel']

/** What a client must declare for a server to ask it these things. */
export const capabilitiesFor = (kinds: Asked[]): JsonText =>
  objectText(Object.fromEntries(kinds.map((kind) => [kind, CAPABILITIES[kind]])))

/** A sampling result, with the members that it must have filled in. */
export function sampled(given: JsonText): Reply {
  const whole = given[0] === '"' ? objectText({ content: given }) : given
  const content = member(whole, 'content')
  return {
    result: withMembers(whole, {
      role: member(whole, 'role') ?? quote('assistant'),
      content: content?.[0] === '"' ? objectText({ type: quote('text'), text: content }) : content,
      model: member(whole, 'model') ?? quote('wirescope'),
    }),
  }
}

export const elicited = (action: string, content?: JsonText): Reply => ({
  result: objectText({ action: quote(action), content }),
})

type Answer = (params: JsonText | undefined) => Reply

const errorIn = (given: Json): Answer | undefined => {
  const error = isJsonObject(given) && given.size === 1 ? given.get('error') : undefined
  return isJsonObject(error) && error.has('code') ? () => ({ error: printJson(error) }) : undefined
}

function samplingAnswer(given: Json, where: string): Answer {
  if (given === null || Array.isArray(given) || (isJsonObject(given) && !given.has('content')))
    throw new UserError(`${where} should be the model's text, or a result with "content".`)
  const text = printJson(given)
  return () => sampled(isJsonObject(given) || typeof given === 'string' ? text : quote(text))
}

function defaultsOf(params: JsonText | undefined): JsonText | undefined {
  if (stringAt(params, 'mode') === 'url') return undefined
  const fields = members(member(params, 'requestedSchema', 'properties'))
  return objectText(Object.fromEntries(fields.map(([name, schema]) => [name, member(schema, 'default')])))
}

function elicitationAnswer(given: Json, where: string): Answer {
  const word = asString(given)?.toLowerCase() ?? ''
  if (ACTIONS.includes(word)) return (params) => elicited(word, word === 'accept' ? defaultsOf(params) : undefined)
  if (!isJsonObject(given))
    throw new UserError(`${where} should be the form's values, or one of ${ACTIONS.join(', ')}.`)
  // A form may have a field that is called "action".
  const isResult =
    ACTIONS.includes(asString(given.get('action')) ?? '') &&
    [...given.keys()].every((key) => ['action', 'content', '_meta'].includes(key))
  if (!isResult && isJsonObject(given.get('content')))
    throw new UserError(`${where} has "content", so it needs an "action": one of ${ACTIONS.join(', ')}.`)
  return () => (isResult ? { result: printJson(given) } : elicited('accept', printJson(given)))
}

function rootsAnswer(given: Json, where: string, folder: string): Answer {
  const listed = isJsonObject(given) ? (given.get('roots') ?? given) : given
  const roots = (Array.isArray(listed) ? listed : [listed]).map((root) => {
    if (isJsonObject(root) && typeof root.get('uri') === 'string') return printJson(root)
    if (typeof root !== 'string') throw new UserError(`${where} should list folders, URIs, or objects with a "uri".`)
    const path = resolve(folder, root)
    return JSON.stringify(
      /^\w{2,}:/.test(root) ? { uri: root } : { uri: pathToFileURL(path).href, name: basename(path) },
    )
  })
  return () => ({ result: `{"roots":[${roots.join(',')}]}` })
}

/** A single answer is given every time. A list is given in order, each once. */
export class ScriptedAnswers {
  private readonly answers = new Map<Asked, Answer | Answer[]>()

  /** Throws a UserError for what cannot be used. Folders are relative to `folder`. */
  constructor(given: Json, folder: string) {
    const known = KINDS.join(', ')
    if (!isJsonObject(given) || given.size === 0) throw new UserError(`The answers should have any of: ${known}.`)
    for (const [key, value] of given) {
      const kind = KINDS.find((name) => name === key.toLowerCase() || ASKED[name] === key)
      if (!kind) throw new UserError(`"${key}" is nothing that a server asks for. The answers can have: ${known}.`)
      const read = (one: Json, where: string): Answer =>
        errorIn(one) ??
        { sampling: samplingAnswer, elicitation: elicitationAnswer, roots: rootsAnswer }[kind](one, where, folder)
      const isList = Array.isArray(value) && kind !== 'roots'
      this.answers.set(
        kind,
        isList ? value.map((one, at) => read(one, `Answer ${at + 1} of "${key}"`)) : read(value, `"${key}"`),
      )
    }
  }

  get kinds(): Asked[] {
    return [...this.answers.keys()]
  }

  /** Undefined when there is no answer to this, or none left. */
  next(method: string, params: JsonText | undefined): Reply | undefined {
    const [, answer] = [...this.answers].find(([kind]) => ASKED[kind] === method) ?? []
    return (Array.isArray(answer) ? answer.shift() : answer)?.(params)
  }
}
