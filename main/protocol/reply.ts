import { bodyText, type Envelope, messageText } from '@shared/envelope'
import { type JsonText, member, numberAt, objectText, quote, stringAt } from '@shared/json/text'

/** What answers a request, exactly as it was written. */
export type Reply = { result: JsonText } | { error: JsonText }

export const replyText = (reply: Reply): JsonText => ('result' in reply ? reply.result : reply.error)

export const replyIn = (answer: Envelope): Reply =>
  answer.error === 'present'
    ? { error: member(messageText(answer), 'error') ?? 'null' }
    : { result: bodyText(answer) ?? 'null' }

export function errorReply(code: number, message: string, data?: JsonText): Reply {
  return { error: objectText({ code: String(code), message: quote(message), data }) }
}

/** False also for the body of an HTTP refusal that merely has an `error` member, as OAuth's has. */
export const isErrorObject = (error: JsonText | undefined): boolean =>
  Number.isInteger(numberAt(error, 'code')) && stringAt(error, 'message') !== undefined
