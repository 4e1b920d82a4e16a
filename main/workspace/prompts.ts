/** Questions that wait for the user. They are held here, so a reloaded page still finds them. */
import { basename } from 'node:path'
import { UserError } from '@shared/errors'
import type { Emit } from '@shared/ipc'
import type { Prompt, PromptAnswer } from '@shared/ipc/connections'
import type { JsonText } from '@shared/json/text'
import type { Ask } from '../config/variables'
import { errorReply, type Reply } from '../protocol/reply'
import { batched } from '../util/batched'
import { Pending } from '../util/pending'
import { type Asker, TypedSecrets } from './typed-secrets'

/** A server that asks more than this at once is refused, rather than bury the window. */
const MOST_WAITING = 100

export class Prompts {
  readonly secrets = new TypedSecrets((count) => this.emit('prompts.held', count))
  private readonly announce = batched(() => this.emit('prompts.changed', this.list))
  private readonly waiting = new Pending<number, Prompt, PromptAnswer>(this.announce)
  private lastId = 0

  constructor(private readonly emit: Emit) {}

  get list(): Prompt[] {
    return this.waiting.entries.map(([, prompt]) => prompt)
  }

  answer(id: number, answer: PromptAnswer): void {
    this.waiting.answer(id, answer)
  }

  variablesAsker(server: Asker, signal: () => AbortSignal): Ask {
    return this.secrets.askingOnce(server, async (questions) => {
      const answer = await this.ask({ ...this.about(server), kind: 'variables', questions }, signal())
      if (answer && 'values' in answer) return answer
      const names = questions.map(({ variable }) => `\${${variable}}`).join(', ')
      throw new UserError(`The server needs ${names}, and no value was given.`)
    })
  }

  async askUser(server: Asker, method: string, params: JsonText | undefined, signal: AbortSignal): Promise<Reply> {
    const answer = await this.ask({ ...this.about(server), kind: 'request', method, params }, signal)
    return answer && ('result' in answer || 'error' in answer) ? answer : errorReply(-1, 'The user did not answer.')
  }

  /** A refusal ends the run, in words for someone who has just been asked. */
  async agreesToSetup(file: string, lines: string[], signal: AbortSignal): Promise<boolean> {
    const answer = await this.ask({ ...this.about({ name: basename(file) }), kind: 'setup', lines }, signal)
    if (answer && 'agrees' in answer) return true
    throw new UserError(
      `No call was made, since you did not agree to the setup command of ${basename(file)}. The next run asks again.`,
    )
  }

  private about({ id, name }: Pick<Asker, 'id' | 'name'>): Pick<Prompt, 'id' | 'serverId' | 'serverName'> {
    return { id: ++this.lastId, serverId: id, serverName: name }
  }

  private ask(prompt: Prompt, signal: AbortSignal): Promise<PromptAnswer> {
    if (signal.aborted || this.waiting.size >= MOST_WAITING) return Promise.resolve(undefined)
    return this.waiting.wait(prompt.id, prompt, signal, () => undefined)
  }
}
