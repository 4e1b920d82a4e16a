/** The secrets that the user has typed, so that each is asked for once. They last until Wirescope quits. */
import { describeTarget } from '@shared/command-line'
import type { Question, Server } from '@shared/server'
import { keepVariables } from '../config/file-variables'
import type { Ask } from '../config/variables'
import { readSecrets, type Secrets, writeSecrets } from '../config/vault'

export type Asker = Server & { id?: string }

/** A secret goes only where it was typed for: another address, command or environment is asked for its own. */
const ownerOf = (server: Server): string => JSON.stringify([server.name, describeTarget(server), server.environment])

const keyOf = ({ file, variable }: Question): string => (file === undefined ? variable : `${variable} of ${file}`)

async function remember({ id }: Asker, { file, variable }: Question, value: string): Promise<void> {
  if (file !== undefined) await keepVariables(file, { [variable.replace(/^env:/, '')]: value })
  else if (id !== undefined) await writeSecrets(id, { [variable]: value })
}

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
      const open = questions.filter((question) => !Object.hasOwn(known, keyOf(question)))
      const answers = open.length > 0 ? await ask(open) : undefined
      for (const question of open) {
        const value = answers?.values[question.variable] ?? ''
        own[keyOf(question)] = value
        if (answers?.remember) await remember(server, question, value)
        else if (question.secret && value !== '') this.hold(owner, keyOf(question), value)
      }
      const given = { ...known, ...own }
      const values = Object.fromEntries(questions.map((question) => [question.variable, given[keyOf(question)] ?? '']))
      return { values, remember: false }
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

  private hold(owner: string, key: string, value: string): void {
    this.byOwner.set(owner, { ...this.byOwner.get(owner), [key]: value })
    this.onChange(this.count)
  }
}
