/** A server that worked until a message, or the client's leaving, ended it. */
import type { Cause } from '../cause'
import { errorRow, fatalErrorOf, hasEnded, matchIn } from '../process'

export const MID_SESSION_CAUSES: Cause[] = [
  errorRow('crashed-on-message', ({ messages, line }) => {
    if (matchIn(messages, /Received request before initialization was complete|expect initialized? (?:request|notif)/))
      return {
        cause: 'Its SDK ends the server when a message comes that it does not expect during the handshake.',
        fix: 'Update the server’s SDK. A server should answer such a request with an error, and go on.',
      }
    const isRefusedByModel = matchIn(
      messages,
      /validation errors? for (?:Client(?:Request|Notification)|JSONRPCMessage)/,
    )
    if (!isRefusedByModel && !/^AssertionError: Request already responded to/.test(line)) return undefined
    const method = matchIn(messages, /input_value='(\w{1,40}\/[\w/]{1,60})'/)?.name
    return {
      cause: `Its Python SDK ends the server on a message that it cannot handle${method ? `, ${method}` : ', such as a cancellation'}.`,
      fix: 'Update the package mcp in the server’s environment.',
    }
  }),
  errorRow(
    'crashed-on-notification',
    ({ line }, { lastNotification }) =>
      lastNotification !== undefined &&
      /^KeyError: '(?:id|params)'$|missing field `id`|Undefined array key "id"/.test(line) && {
        cause: `It expects ${line.includes('params') ? 'params' : 'an id'} in every message, and ${lastNotification} has none.`,
        fix: 'Treat "id" and "params" as optional. A message with no id is a notification, and gets no answer.',
      },
  ),
  {
    name: 'ends-after-answering',
    explains: ['start', 'crash'],
    read(signs, failure) {
      const isCutOff = hasEnded(failure) && signs.answers === 1
      if (signs.exit?.code !== 0 || !isCutOff || signs.isLog || fatalErrorOf(signs)?.isMarked) return undefined
      return {
        cause: 'The server answers one message, and then exits with code 0.',
        fix: 'Read stdin in a loop, and keep running until it ends.',
      }
    },
  },
  errorRow(
    'wrote-to-closed-pipe',
    ({ line }) =>
      /\bwrite EPIPE|^BrokenPipeError|^anyio\.(?:Broken|Closed)ResourceError/.test(line) && {
        cause:
          'The server wrote to a pipe that was closed, most often because the client had given up on a slow answer.',
        fix: 'Look for a timeout just before this. If the pipe is that of a program which the server runs, handle its errors.',
        isGuess: true,
      },
  ),
]
