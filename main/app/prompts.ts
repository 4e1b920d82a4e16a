/** Questions that wait for the user. They are held here, so a reloaded page still finds them. */
import { UserError } from '@shared/errors'
import type { Prompt, PromptAnswer } from '@shared/ipc/connections'
import type { JsonText } from '@shared/json/text'
import type { Server } from '@shared/server'
import { errorReply, type Reply } from '../client/peer'
import type { Ask } from '../config/variables'
import { batched, emit } from './ipc'

/** A server that asks more than this at once is refused, rather than bury the window. */
const MOST_WAITING = 100

type Asker = Server & { id?: string }

const waiting = new Map<number, { prompt: Prompt; settle(answer: PromptAnswer): void }>()
let lastId = 0

export const waitingPrompts = (): Prompt[] => [...waiting.values()].map(({ prompt }) => prompt)

export const answerPrompt = (id: number, answer: PromptAnswer): void => waiting.get(id)?.settle(answer)

const announce = batched(() => emit('prompts.changed', waitingPrompts()))

const about = ({ id, name }: Asker): Pick<Prompt, 'id' | 'serverId' | 'serverName'> => ({
  id: ++lastId,
  serverId: id,
  serverName: name,
})

function ask(prompt: Prompt, signal: AbortSignal): Promise<PromptAnswer> {
  if (signal.aborted || waiting.size >= MOST_WAITING) return Promise.resolve(undefined)
  return new Promise((resolve) => {
    const withdraw = (): void => settle(undefined)
    const settle = (answer: PromptAnswer): void => {
      signal.removeEventListener('abort', withdraw)
      waiting.delete(prompt.id)
      announce()
      resolve(answer)
    }
    signal.addEventListener('abort', withdraw)
    waiting.set(prompt.id, { prompt, settle })
    announce()
  })
}

export function variablesAsker(server: Asker, signal: () => AbortSignal): Ask {
  return async (questions) => {
    const answer = await ask({ ...about(server), kind: 'variables', questions }, signal())
    if (answer && 'values' in answer) return answer
    throw new UserError(
      `The server needs ${questions.map(({ variable }) => `\${${variable}}`).join(', ')}, and no value was given.`,
    )
  }
}

export async function askUser(
  server: Asker,
  method: string,
  params: JsonText | undefined,
  signal: AbortSignal,
): Promise<Reply> {
  const answer = await ask({ ...about(server), kind: 'request', method, params }, signal)
  return answer && !('values' in answer) ? answer : errorReply(-1, 'The user did not answer.')
}
