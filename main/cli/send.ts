import { setTimeout as sleep } from 'node:timers/promises'
import { envelopesOf, kindOf } from '@shared/envelope'
import { textIn } from '@shared/json/bytes'
import { withConnection } from './connect'
import { EXIT, type ExitCode, print, say } from './output'
import { textArgument } from './arguments'
import type { TargetOptions } from './target'

/** A frame that is no request has no answer to wait for, so the server gets this long to react. */
const LISTEN_MS = 1000

/** Prints each frame that the server sends from the moment ours goes out. */
export async function send(frame: string, options: TargetOptions & { handshake: boolean }): Promise<ExitCode> {
  const given = await textArgument(frame)
  const text = given === frame ? given : given.replace(/\r?\n$/, '')
  const awaited = (envelopesOf(Buffer.from(text)) ?? []).filter((message) => kindOf(message) === 'request').length
  const heard = { isListening: false, answers: 0, hasError: false }
  const allAnswered = new AbortController()

  return withConnection(
    options,
    async (connection, signal) => {
      heard.isListening = true
      const outcome = await connection.sendVerbatim(text, { signal })
      if (outcome?.status === 'failed') say(outcome.message)
      if (!outcome) {
        const over = AbortSignal.any([signal, connection.ended, allAnswered.signal])
        await sleep(awaited > 0 ? connection.timeoutMs : LISTEN_MS, undefined, { signal: over }).catch(() => {})
        if (heard.answers < awaited) say(`Only ${heard.answers} of the ${awaited} requests were answered.`)
        if (connection.loss) say(connection.loss.message)
      }
      const hasFailed = heard.hasError || heard.answers < awaited || connection.loss !== undefined
      return hasFailed ? EXIT.failed : EXIT.fine
    },
    {
      changes: options.handshake ? undefined : { skipHandshake: true },
      onFrame: ({ from, bytes }) => {
        if (!heard.isListening || from !== 'server') return
        const messages = envelopesOf(bytes) ?? []
        if (messages.length > 0) void print(`${textIn(bytes)}\n`)
        heard.answers += messages.filter((message) => kindOf(message) === 'answer').length
        heard.hasError ||= messages.some(({ error, isError }) => error === 'present' || isError)
        if (heard.answers >= Math.max(1, awaited)) allAnswered.abort()
      },
    },
  )
}
