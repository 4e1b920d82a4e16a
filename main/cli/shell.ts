/** `shell`: several calls on one connection, typed or piped. */
import { commandLine, splitWords } from '@shared/command-line'
import { UserError } from '@shared/errors'
import { oneLine } from '@shared/format'
import { compactJson, prettyJson } from '@shared/json/format'
import { type JsonText, member, members, objectText, quote, stringAt, endOfValue } from '@shared/json/text'
import { LIST_NAMES, type ListName, LISTS } from '@shared/lists'
import { makeCall } from '../client/call'
import type { Connection } from '../client/connection'
import { describeOutcome, type RequestResult } from '../client/peer'
import { subscribe, type Subscription } from '../client/subscriptions'
import { jsonObjectIn, pairsIn, promptArguments, toolArguments } from './arguments'
import { withConnection } from './connect'
import { listText } from './list'
import { EXIT, type ExitCode, print } from './output'
import { TYPED_CALL } from './request'
import type { TargetOptions } from './target'
import { Terminal } from './terminal'

const HELP = `call TOOL [ARGS]       ARGS is a JSON object, @FILE, or NAME=VALUE…
read URI
prompt NAME [ARGS]
list [${LIST_NAMES.join('|')}]
subscribe URI, unsubscribe URI
request METHOD [JSON]  any other request
help, exit`
const COMMANDS = ['call', 'read', 'prompt', 'list', 'subscribe', 'unsubscribe', 'request', 'help', 'exit']
const NAMED_IN: Record<string, ListName | undefined> = {
  call: 'tools',
  prompt: 'prompts',
  read: 'resources',
  subscribe: 'resources',
}
const LINE = /^(\S+)\s*("[^"]*"|'[^']*'|\S*)\s*(.*)$/s

/** JSON after `NAME=` needs no quotes around it, so that a row of the traffic can be pasted. */
function withJsonQuoted(line: string): string {
  const start = /^(?:[^'"]|'[^']*'|"(?:[^"\\]|\\.)*")*?=(?=[{[])/.exec(line)?.[0].length
  if (start === undefined) return line
  const end = endOfValue(line, start)
  return line.slice(0, start) + commandLine([line.slice(start, end)]) + withJsonQuoted(line.slice(end))
}

class Shell {
  private readonly subscriptions = new Map<string, Subscription>()

  constructor(
    private readonly connection: Connection,
    private readonly terminal: Terminal,
  ) {}

  /** A failed command does not stop those after it. For piped commands, the exit code is that of the worst. */
  async run(ended: AbortSignal): Promise<ExitCode> {
    const { connection, terminal } = this
    const over = AbortSignal.any([ended, connection.ended])
    const prompt = `${oneLine(connection.server.name, 30)}> `
    let worst: ExitCode = EXIT.fine
    if (terminal.isInteractive) {
      terminal.say(`Connected to ${connection.server.name} (${connection.greeting?.revision}). Type help, or exit.`)
      terminal.completer = (line) => this.complete(line)
    }
    for (let number = 1; !over.aborted; number++) {
      const interrupt = new AbortController()
      const signal = AbortSignal.any([ended, interrupt.signal])
      terminal.onInterrupt = () => interrupt.abort()
      if (terminal.isInteractive) this.listForCompletion()
      const line = (await terminal.ask(prompt, AbortSignal.any([signal, over])))?.trim()
      if (signal.aborted || line === '' || line?.startsWith('#')) continue
      if (line === undefined || /^(?:exit|quit)$/i.test(line)) break
      const code = await this.obey(line, signal).catch(async (error: unknown) => {
        if (!(error instanceof UserError)) throw error
        await this.fail(terminal.isInteractive ? error.message : `Line ${number}: ${error.message}`)
        return EXIT.couldNotBegin
      })
      if (code > worst) worst = code
    }
    if (connection.loss) terminal.say(`${connection.loss.message} The shell ends here.`)
    if (terminal.isInteractive) worst = EXIT.fine
    return connection.loss && worst === EXIT.fine ? EXIT.failed : worst
  }

  private async obey(line: string, signal: AbortSignal): Promise<ExitCode> {
    const [, verb = '', quoted = '', rest = ''] = LINE.exec(line) ?? []
    const command = verb.toLowerCase()
    const subject = quoted.replace(/^(["'])(.*)\1$/, '$2')
    const send = async (method: string, params: JsonText | undefined, task?: false): Promise<ExitCode> =>
      this.show(await makeCall(this.connection, method, params, { ...TYPED_CALL, signal, task }))
    if (command === 'help') {
      this.terminal.say(HELP)
      return EXIT.fine
    }
    if (!COMMANDS.includes(command))
      throw new UserError(`"${verb}" is not a command. There are: ${COMMANDS.join(', ')}.`)
    if (command === 'list') return this.list(subject.toLowerCase() || 'tools', signal)
    const takesMore = ['call', 'prompt', 'request'].includes(command)
    if (subject === '' || (rest !== '' && !takesMore))
      throw new UserError(`Write it as: ${HELP.split('\n').find((usage) => usage.includes(`${command} `))}`)
    if (command === 'read') return send('resources/read', objectText({ uri: quote(subject) }))
    if (command === 'request')
      return send(subject, rest === '' ? undefined : await jsonObjectIn(rest, 'The params'), false)
    if (!takesMore) return this.subscribe(subject, command === 'subscribe')
    const args = await this.argumentsIn(rest, command === 'call' ? subject : undefined, signal)
    const method = command === 'call' ? 'tools/call' : 'prompts/get'
    return send(method, objectText({ name: quote(subject), arguments: args }))
  }

  /** With no `tool`, they are the arguments of a prompt. */
  private async argumentsIn(text: string, tool: string | undefined, signal: AbortSignal): Promise<JsonText> {
    if (/^[{[@]/.test(text)) return jsonObjectIn(text, 'The arguments')
    const pairs = pairsIn(splitWords(withJsonQuoted(text)))
    return tool === undefined ? promptArguments(pairs) : toolArguments(this.connection, tool, pairs, signal)
  }

  private async list(what: string, signal: AbortSignal): Promise<ExitCode> {
    const name = LIST_NAMES.find((known) => known === what)
    if (!name) throw new UserError(`There is no list of ${what}. There are: ${LIST_NAMES.join(', ')}.`)
    const { items, problem } = await this.connection.lists.read(name, { signal })
    if (problem) return this.fail(problem)
    if (this.terminal.isInteractive) await print(listText(name, items))
    else await this.print(objectText({ [LISTS[name].key]: `[${items.join(',')}]` }))
    return EXIT.fine
  }

  private async subscribe(uri: string, isOn: boolean): Promise<ExitCode> {
    const earlier = this.subscriptions.get(uri)
    if (!isOn && !earlier) throw new UserError(`There is no subscription to ${uri}.`)
    this.subscriptions.delete(uri)
    await earlier?.end()
    if (!isOn) return this.print('{}').then(() => EXIT.fine)
    const subscription = await subscribe(this.connection, uri)
    if (subscription.outcome.status === 'result') this.subscriptions.set(uri, subscription)
    return this.show(subscription.outcome)
  }

  private async show(outcome: RequestResult & { problem?: string }): Promise<ExitCode> {
    if (outcome.status !== 'result')
      return this.fail(describeOutcome(outcome), outcome.status === 'error' ? outcome.json : undefined)
    if (outcome.problem) return this.fail(outcome.problem)
    await this.print(outcome.json)
    if (outcome.isError) this.terminal.say('The tool reported an error (isError).')
    return outcome.isError ? EXIT.failed : EXIT.fine
  }

  /** A program that reads the output finds one line for each command, also for one that failed. */
  private async fail(message: string, error = objectText({ message: quote(message) })): Promise<ExitCode> {
    this.terminal.say(message)
    const data = member(error, 'data')
    if (!this.terminal.isInteractive) await this.print(objectText({ error }))
    else if (data) this.terminal.say(prettyJson(data))
    return EXIT.failed
  }

  private print(json: JsonText): Promise<void> {
    return print(`${this.terminal.isInteractive ? prettyJson(json) : compactJson(json)}\n`)
  }

  private listForCompletion(): void {
    const { lists } = this.connection
    for (const name of lists.declared)
      if (name !== 'templates') void lists.latest(name, { aside: 'For names, and the types of arguments.' })
  }

  private complete(line: string): [string[], string] {
    const words = line.trimStart().split(/\s+/)
    const begun = words.pop() ?? ''
    return [this.choicesAfter(words).filter((choice) => choice.startsWith(begun) && oneLine(choice) === choice), begun]
  }

  private choicesAfter([command, subject]: string[]): string[] {
    const { lists } = this.connection
    if (command === undefined) return COMMANDS
    if (subject !== undefined) {
      const tool = command === 'call' ? lists.tool(subject) : undefined
      return members(member(tool, 'inputSchema', 'properties')).map(([name]) => `${name}=`)
    }
    if (command === 'list') return LIST_NAMES
    const list = NAMED_IN[command]
    return list ? lists.items(list).flatMap((item) => stringAt(item, LISTS[list].id) ?? []) : []
  }
}

export function shell(options: TargetOptions): Promise<ExitCode> {
  const terminal = new Terminal()
  return withConnection(options, (connection, signal) => new Shell(connection, terminal).run(signal), {
    terminal,
    onLog: terminal.say,
    onNotification: (method, params) => {
      if (method === 'notifications/message') return
      terminal.say(oneLine(`[${method.replace(/^notifications\//, '')}] ${stringAt(params(), 'uri') ?? ''}`.trim()))
    },
  })
}
