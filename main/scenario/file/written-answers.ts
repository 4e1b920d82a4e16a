/** A step's or a file's `answers`, with their variables filled in. */
import { type JsonText, member } from '@shared/json/text'
import { isJsonObject, type JsonObject, tryParseJson } from '@shared/json/value'
import { ASKED, ScriptedAnswers } from '../../client/answers'
import type { Reply } from '../../protocol/reply'
import { objectOf } from '../../run/scenario-text'
import { type RawLookup, TypedArguments } from './cells'
import { filled, type Lookup } from './variables'

export class WrittenAnswers {
  private readonly script: ScriptedAnswers
  private elicitations = 0

  constructor(
    private readonly written: JsonObject,
    lookUp: Lookup,
    private readonly given: RawLookup,
    private readonly folder: string,
  ) {
    this.script = new ScriptedAnswers(filled(written, lookUp), folder)
  }

  /** A cell's type is known only once the server has sent its form, so that answer is filled in again. */
  next(method: string, params: JsonText | undefined): Reply | undefined {
    const reply = this.script.next(method, params)
    if (!reply || method !== ASKED.elicitation) return reply
    const all = this.written.get('elicitation')
    const answer = Array.isArray(all) ? all[this.elicitations++] : all
    if (!isJsonObject(answer)) return reply
    const form = tryParseJson(member(params, 'requestedSchema') ?? 'null') ?? null
    const schema = isJsonObject(answer.get('content')) ? objectOf({ properties: objectOf({ content: form }) }) : form
    const typed = new TypedArguments(answer, schema).filled(this.given)
    return new ScriptedAnswers(new Map([['elicitation', typed]]), this.folder).next(method, params)
  }
}
