import { perform } from '../operations'
import { argumentsOf } from './arguments'
import { logHooksOf } from './log-hooks'
import { contextOf, targetInput } from './context'
import { reportJson, summaryText, toolText } from './generate-report'
import { exitCodeOf, type ExitCode, print } from './output'
import type { TargetOptions } from './target'

export interface GenerateFlags extends TargetOptions {
  generate?: string[]
  seed?: number
  runs?: number
  args?: string
  out?: string
  json?: boolean
}

export async function generate(options: GenerateFlags): Promise<ExitCode> {
  const { generate: tools = [], seed, runs, out = 'wirescope-faults', server, config, json } = options
  const result = await perform(
    'generate',
    { arguments: await argumentsOf(options), target: await targetInput(options), tools, seed, runs, out },
    {
      ...contextOf(options),
      ...logHooksOf(options),
      savedAs: { server, config },
      onTool: json ? undefined : (tool, mask) => print(`${toolText(tool, mask)}\n`),
    },
  )
  await print(json ? reportJson(result) : summaryText(result))
  return exitCodeOf(result.verdict)
}
