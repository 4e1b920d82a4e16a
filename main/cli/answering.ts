/** How a command answers sampling, elicitation and roots: from `--answers`, and then from the terminal. */
import { dirname, extname, resolve } from 'node:path'
import { SyntaxFault, UserError } from '@shared/errors'
import type { JsonText } from '@shared/json/text'
import { asObject } from '@shared/json/value'
import { type Asked, ASKED, capabilitiesFor, ScriptedAnswers } from '../client/answers'
import type { ConnectionOptions } from '../client/options'
import { errorReply, type Reply } from '../protocol/reply'
import { readTextFile } from '../util/text-file'
import { say } from './output'
import type { Terminal } from './terminal'

async function readAnswers(path: string): Promise<ScriptedAnswers> {
  const { parseData } = await import('../config/import/syntax')
  const text = await readTextFile(path)
  try {
    const isJson = /^\.jsonc?$/i.test(extname(path)) || (!/^\.ya?ml$/i.test(extname(path)) && /^\s*\{/.test(text))
    const data = parseData(text, isJson ? 'json' : 'yaml')
    // The answers may be under a key "answers", so that they can be copied from a scenario's step as they stand.
    const inner = asObject(data).size === 1 ? asObject(data).get('answers') : undefined
    return new ScriptedAnswers(inner ?? data, dirname(resolve(path)))
  } catch (error) {
    if (!(error instanceof UserError)) throw error
    throw new UserError(`${path}${error instanceof SyntaxFault ? `, line ${error.line}` : ''}: ${error.message}`)
  }
}

/** The answer goes out as it was written, since a wrong one may be the point of a test. */
async function warnOfMisfit(params: JsonText | undefined, reply: Reply, warned: Set<unknown>): Promise<void> {
  const misfit = (await import('../schema/form-misfit')).formMisfit(params, reply)
  // A server that does not accept the answer asks again and again.
  if (misfit && !warned.has(misfit)) say(`Warning: the answer ${misfit}`)
  warned.add(misfit)
}

/** A server asks only for what the client has declared, so only what can be answered is declared. */
export async function answering(
  file: string | undefined,
  terminal: Terminal | undefined,
): Promise<Pick<ConnectionOptions, 'capabilities' | 'onRequest'>> {
  const script = file === undefined ? undefined : await readAnswers(file)
  const user = terminal?.isInteractive ? terminal : undefined
  const typed: Asked[] = user ? ['sampling', 'elicitation'] : []
  const warned = new Set<string>()
  let turn: Promise<unknown> = Promise.resolve()
  return {
    capabilities: capabilitiesFor([...typed, ...(script?.kinds ?? [])]),
    onRequest: async (method, params, signal) => {
      const written = script?.next(method, params)
      if (written) return warnOfMisfit(params, written, warned).then(() => written)
      if (method !== ASKED.sampling && method !== ASKED.elicitation) return undefined
      if (!user) {
        say(`The server asked for ${method}, and ${file} has no answer left for it.`)
        return errorReply(-1, 'The answers file has no answer left for it.')
      }
      // The user is asked one question at a time.
      const asked = turn.then(async () => {
        const { askElicitation, askSampling } = await import('./ask-user')
        const ask = (prompt: string): Promise<string | undefined> => user.ask(prompt, signal)
        return (method === ASKED.sampling ? askSampling : askElicitation)({ say: user.say, ask }, params)
      })
      turn = asked
      return asked
    },
  }
}
