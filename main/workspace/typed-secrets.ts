/** The secrets that the user has typed, so that each is asked for once. They last until Wirescope quits. */
import { describeTarget } from '@shared/command-line'
import type { Question, Server } from '@shared/server'
import type { Ask } from '../config/variables'
import { readSecrets, type Secrets, writeSecrets } from '../config/vault'

export type Asker = Server & { id?: string }

/** A secret goes only where it was typed for: another address, command or environment is asked for its own. */
const ownerOf = (server: Server): string => JSON.stringify([server.name, describeTarget(server), server.environment])

export class TypedSecrets {
  private readonly byOwner = new Map<string, Secrets>()
  private readonly turns = new Map<string, Promise<unknown>>()

  constructor(private readonly onChange: (count: number) => void) {}

  get count(): number {
    return [...this.byOwner.values()].reduce((sum, secrets) => sum + Object.keys(secrets).length, 0)
  }

  /** Without a server, forgets all. */
  forget(server?: Server): void {
    if (server) this.byOwner.delete(ownerOf(server))
    else this.byOwner.clear()
    this.onChange(this.count)
  }

  /**
   * Asks only for what has not been given. An answer that is not secret holds for this asker alone. Two runs that need
   * the same secret take turns, so that the second finds what was typed for the first.
   */
  askingOnce(server: Asker, ask: Ask): Ask {
    const owner = ownerOf(server)
    const own: Secrets = {}
    const askForRest: Ask = async (questions) => {
      const stored = server.id === undefined ? {} : await readSecrets(server.id)
      const known = { ...stored, ...this.byOwner.get(owner), ...own }
      const open = questions.filter(({ variable }) => !Object.hasOwn(known, variable))
      const { values, remember } = open.length > 0 ? await ask(open) : { values: {} as Secrets, remember: false }
      Object.assign(own, values)
      if (remember && server.id !== undefined) await writeSecrets(server.id, values)
      else this.hold(owner, open, values)
      const given = { ...known, ...values }
      return {
        values: Object.fromEntries(questions.map(({ variable }) => [variable, given[variable] ?? ''])),
        remember: false,
      }
    }
    return (questions) => {
      const answered = (this.turns.get(owner) ?? Promise.resolve()).then(() => askForRest(questions))
      this.turns.set(
        owner,
        answered.catch(() => {}),
      )
      return answered
    }
  }

  private hold(owner: string, questions: Question[], values: Secrets): void {
    const held = this.byOwner.get(owner) ?? {}
    for (const { variable, secret } of questions) if (secret && values[variable]) held[variable] = values[variable]
    this.byOwner.set(owner, held)
    this.onChange(this.count)
  }
}
