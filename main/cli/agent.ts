import { UserError } from '@shared/errors'
import { formatNumber, oneLine, printable } from '@shared/format'
import type { AgentNode } from '@shared/hub'
import { objectText, quote } from '@shared/json/text'
import { runWhileOpen } from '../agent/attempt'
import { AgentRun } from '../agent/run'
import { ToolIndex } from '../search/tool-index'
import { withConnection } from './connect'
import { type ModelOptions, modelsOf } from './models'
import { EXIT, type ExitCode, print, say } from './output'
import type { TargetOptions } from './target'
import { Terminal } from './terminal'

interface Options extends TargetOptions, ModelOptions {
  allow?: string[]
  yes?: boolean
  search?: boolean
  maxSteps: number
  json?: boolean
}

const VERDICTS: Record<string, 'allow' | 'always' | undefined> = { y: 'allow', a: 'always' }

export async function agent(task: string, options: Options): Promise<ExitCode> {
  const [chosen, other] = await modelsOf(options)
  if (!chosen || other)
    throw new UserError('Give one --model. To set several side by side, write a scenario with "ask".')
  const terminal = new Terminal()
  return withConnection(
    options,
    async (connection, signal) => {
      const { items, problem } = await connection.lists.read('tools')
      if (problem) return (say(problem), EXIT.failed)
      const told = new Map<AgentNode, AgentNode['state']>()
      let [questions, refused] = [Promise.resolve(), 0]

      const approve = async (node: AgentNode): Promise<void> => {
        if (node.state !== 'waiting') return
        if (options.allow?.includes(node.tool ?? '')) return run.decide(node.id, 'allow')
        const typed = terminal.isInteractive
          ? await terminal.ask(`Call ${oneLine(`${node.tool} on ${node.server}`)}? [y]es, [a]lways, [n]o: `, signal)
          : undefined
        if (!terminal.isInteractive)
          say(`${oneLine(node.tool ?? '')} was not called. Allow it with --allow, or all tools with --yes.`)
        const verdict = VERDICTS[typed?.trim()[0]?.toLowerCase() ?? '']
        if (!verdict) refused++
        run.decide(node.id, verdict ?? 'deny')
      }
      const onChange = (): void => {
        for (const node of run.nodes.filter((one) => one.kind === 'call' && told.get(one) !== one.state)) {
          const name = node.tool ?? node.title
          if (!told.has(node)) terminal.say(`→ ${oneLine(`${name} ${node.arguments}`, 2000)}`)
          told.set(node, node.state)
          if (node.state === 'waiting') questions = questions.then(() => approve(node))
          else if (node.state !== 'running')
            terminal.say(`${node.state === 'done' ? '←' : '✗'} ${oneLine(`${name}: ${node.text}`)}`)
        }
      }
      const run: AgentRun = new AgentRun(
        {
          model: chosen.model,
          index: new ToolIndex().update([[connection.server.name, items]]),
          connectionOf: () => connection,
          onChange,
        },
        {
          task,
          mode: options.search ? 'search' : 'all tools',
          mostSteps: options.maxSteps,
          isAllowed: options.yes === true,
        },
      )
      signal.addEventListener('abort', () => run.stop())
      const { calls, text, inputTokens, outputTokens, failure } = await runWhileOpen(run, connection)
      if (options.json) {
        const made = calls.map(({ tool, args, isError }) =>
          objectText({ tool: quote(tool), args, isError: String(isError) }),
        )
        const fields = {
          model: chosen.name,
          text,
          failure,
          inputTokens,
          outputTokens,
          session: connection.session.path,
        }
        await print(`${JSON.stringify(fields).slice(0, -1)},"calls":[${made.join(',')}]}\n`)
      } else if (text) await print(`${printable(text)}\n`)
      if (inputTokens !== undefined && !options.json)
        say(`${formatNumber(inputTokens)} tokens in, ${formatNumber(outputTokens ?? 0)} out.`)
      if (failure !== undefined) say(failure)
      return failure === undefined && (refused === 0 || terminal.isInteractive) ? EXIT.fine : EXIT.failed
    },
    { terminal },
  )
}
