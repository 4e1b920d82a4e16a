import { type JsonText, member } from '@shared/json/text'
import type { Reply } from '../protocol/reply'
import { validate } from './validate'

/** How an answer to an elicitation breaks the form that the server sent, if it does. */
export function formMisfit(params: JsonText | undefined, reply: Reply): string | undefined {
  const form = member(params, 'requestedSchema')
  const content = 'result' in reply && member(reply.result, 'content')
  const [problem] = form && content ? validate(form, content).problems : []
  return problem && `does not fit the server's form. ${problem.pointer}: ${problem.message}`
}
