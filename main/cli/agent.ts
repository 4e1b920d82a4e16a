import { UserError } from '@shared/errors'
import { formatNumber, oneLine, printable } from '@shared/format'
import type { AgentNode, AgentRequest } from '@shared/hub'
import { type JsonText, objectText, quote, withMembers } from '@shared/json/text'
import type { Attempt } from '@shared/scenario'
import { presentVerdict, verdictOf } from '@shared/verdict'
import { runWhileOpen } from '../agent/attempt'
import { AgentRun } from '../agent/run'
import type { Connection } from '../client/connection'
import { ToolIndex } from '../search/tool-index'
import { withConnection } from './connect'
import { type ModelOptions, modelsOf } from './models'
import { type ExitCode, print, say } from './output'
import type { TargetOptions } from './target'
import { Terminal } from './terminal'

interface Options extends TargetOptions, ModelOptions {
  allow?: string[]
  yes?: boolean
  search?: boolean
  maxSteps: number
  json?: boolean
}

const CHOICES: Record<string, 'allow' | 'always' | undefined> = { y: 'allow', a: 'always' }

export async function agent(task: string, options: Options): Promise<ExitCode> {
  const [chosen, other] = await modelsOf(options)
  if (!chosen || other)
    throw new UserError('Give one --model. To set several side by side, write a scenario with "ask".')
  const { name, model } = chosen
  const { maxSteps: mostSteps, yes: isAllowed = false } = options
  const request: AgentRequest = { task, mode: options.search ? 'search' : 'all tools', mostSteps, isAllowed }
  const terminal = new Terminal()

  async function runTask(connection: Connection, signal: AbortSignal): Promise<ExitCode> {
    const { items, problem } = await connection.lists.read('tools', { signal })
    if (problem) {
      say(problem)
      return presentVerdict(verdictOf({ unexamined: [problem] })).exitCode
    }
    const index = new ToolIndex().update([[connection.server.name, items]])
    const run = new AgentRun({ model, index, connectionOf: () => connection, onChange }, request)
    const shown = new Set<AgentNode>()
    const refusals: string[] = []
    let questions = Promise.resolve()

    async function approve({ id, state, tool = '', server }: AgentNode): Promise<void> {
      if (state !== 'waiting') return
      if (options.allow?.includes(tool)) return run.decide(id, 'allow')
      if (!terminal.isInteractive) {
        refusals.push(`${oneLine(tool)} was not called. Allow it with --allow, or all tools with --yes.`)
        return run.decide(id, 'deny')
      }
      const typed = await terminal.ask(`Call ${oneLine(`${tool} on ${server}`)}? [y]es, [a]lways, [n]o: `, signal)
      run.decide(id, CHOICES[typed?.trim()[0]?.toLowerCase() ?? ''] ?? 'deny')
    }

    function onChange(node: AgentNode): void {
      if (node.kind !== 'call') return
      const { state, title, tool = title } = node
      if (!shown.has(node)) terminal.say(`→ ${oneLine(`${tool} ${node.arguments}`, 2000)}`)
      shown.add(node)
      if (state === 'waiting') questions = questions.then(() => approve(node))
      else if (state !== 'running') terminal.say(`${state === 'done' ? '←' : '✗'} ${oneLine(`${tool}: ${node.text}`)}`)
    }

    const { calls, text, inputTokens, outputTokens, failure } = await runWhileOpen(run, connection, signal)
    const verdict = verdictOf({
      examined: [task],
      failures: failure === undefined ? [] : [failure],
      unexamined: refusals,
    })
    if (options.json) {
      const fields = { model: name, text, failure: failure ?? verdict.reason, inputTokens, outputTokens }
      const report = JSON.stringify({ ...fields, session: connection.session.path })
      await print(`${withMembers(report, { calls: `[${calls.map(callText).join(',')}]` })}\n`)
    } else {
      if (text) await print(`${printable(text)}\n`)
      if (inputTokens !== undefined)
        say(`${formatNumber(inputTokens)} tokens in, ${formatNumber(outputTokens ?? 0)} out.`)
    }
    for (const reason of new Set([...verdict.unexamined, ...verdict.failures])) say(reason)
    return presentVerdict(verdict).exitCode
  }

  return withConnection(options, runTask, { terminal })
}

const callText = ({ tool, args, isError }: Attempt['calls'][number]): JsonText =>
  objectText({ tool: quote(tool), args, isError: String(isError) })
