/** Answers what the server asks during a step, and keeps that and its notifications for the step's paths. */
import { dirname } from 'node:path'
import { type JsonText, member, members } from '@shared/json/text'
import { isJsonObject, type JsonObject, tryParseJson } from '@shared/json/value'
import { unknownWord } from '@shared/nearest'
import { type Asked, ASKED, capabilitiesFor, ScriptedAnswers } from '../../client/answers'
import { errorReply, type Reply } from '../../protocol/reply'
import { objectOf } from '../../run/scenario-text'
import { formMisfit } from '../../schema/form-misfit'
import { type RawLookup, TypedArguments } from './cells'
import type { ScenarioFile } from './model'
import type { Values } from './values'
import { filled, type Lookup } from './variables'
import { type Messages, MOST_NOTIFICATIONS } from './views'

export interface Heard {
  asked: Messages
  notifications: Messages
  /** Each of these fails the step. */
  faults: string[]
  /** How an answer does not fit its form. It goes out as it was written, since that may be the point of a test. */
  misfit?: string
}

/** A field that the form does not have is most often a misspelt one, or a misspelt action. */
function strayField(params: JsonText | undefined, reply: Reply): string | undefined {
  const fields = members(member(params, 'requestedSchema', 'properties')).map(([name]) => name)
  const content = 'result' in reply ? member(reply.result, 'content') : undefined
  const stray = members(content).find(([name]) => !fields.includes(name))?.[0]
  return stray === undefined ? undefined : unknownWord('field of the server’s form', stray, fields)
}

type NextAnswer = (method: string, params: JsonText | undefined) => Reply | undefined

/** A step's or a file's `answers`, with their variables filled in. */
function writtenAnswers(written: JsonObject, lookUp: Lookup, given: RawLookup, folder: string): NextAnswer {
  const script = new ScriptedAnswers(filled(written, lookUp), folder)
  let elicitations = 0
  return (method, params) => {
    const reply = script.next(method, params)
    if (!reply || method !== ASKED.elicitation) return reply
    const all = written.get('elicitation')
    const answer = Array.isArray(all) ? all[elicitations++] : all
    if (!isJsonObject(answer)) return reply
    // A cell's type is known only once the server has sent its form, so that answer is filled in again.
    const form = tryParseJson(member(params, 'requestedSchema') ?? 'null') ?? null
    const schema = isJsonObject(answer.get('content')) ? objectOf({ properties: objectOf({ content: form }) }) : form
    const typed = new TypedArguments(answer, schema).filled(given)
    return new ScriptedAnswers(new Map([['elicitation', typed]]), folder).next(method, params)
  }
}

export class Answerer {
  readonly capabilities: JsonText | undefined
  private readonly usual: NextAnswer | undefined
  private current: (Heard & { answers: NextAnswer | undefined }) | undefined

  constructor(
    private readonly file: ScenarioFile,
    { lookUp, given }: Values,
  ) {
    const all = [file.answers, ...file.steps.map(({ answers }) => answers)]
    const kinds = [...new Set(all.flatMap((answers) => [...(answers?.keys() ?? [])]))] as Asked[]
    this.capabilities = kinds.length > 0 ? capabilitiesFor(kinds) : undefined
    // A server may ask for its roots as soon as it is connected.
    const first = file.steps.find(
      ({ answers, needs, rows, each }) => answers?.has('roots') && needs.size === 0 && !rows && !each,
    )
    const usual = objectOf({ roots: first?.answers?.get('roots'), ...Object.fromEntries(file.answers ?? []) })
    this.usual = this.scripted(usual, lookUp, given)
  }

  begin(answers: JsonObject | undefined, lookUp: Lookup, given: RawLookup): Heard {
    this.current = { answers: this.scripted(answers, lookUp, given), asked: [], notifications: [], faults: [] }
    return this.current
  }

  end(): void {
    this.current = undefined
  }

  answer(method: string, params: JsonText | undefined): Reply | undefined {
    const { current } = this
    current?.asked.push({ method, params })
    const reply = current?.answers?.(method, params) ?? this.usual?.(method, params)
    if (method === 'roots/list') return reply
    let fault = reply ? undefined : `The server asked for ${method}, and "answers" has no answer left for it.`
    if (reply && method === 'elicitation/create') fault = strayField(params, reply)
    if (current && reply && fault === undefined) current.misfit ??= formMisfit(params, reply)
    if (fault === undefined) return reply
    current?.faults.push(fault)
    return errorReply(-32603, `The scenario has no answer to this ${method}.`)
  }

  notice(method: string, params: () => JsonText | undefined): void {
    const { notifications } = this.current ?? {}
    // One more than the limit is kept, to show that the limit was passed.
    if (notifications && notifications.length <= MOST_NOTIFICATIONS) notifications.push({ method, params: params() })
  }

  private scripted(answers: JsonObject | undefined, lookUp: Lookup, given: RawLookup): NextAnswer | undefined {
    return answers?.size ? writtenAnswers(answers, lookUp, given, dirname(this.file.path)) : undefined
  }
}
