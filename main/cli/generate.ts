import type { TestedTool } from '@shared/generate'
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
  // A person watches each tool as it ends. A log gets the verdict first.
  const isWatched = process.stdout.isTTY
  let held = ''
  const onTool = async (tool: TestedTool, mask: (text: string) => string): Promise<void> => {
    if (isWatched) await print(`${toolText(tool, mask)}\n`)
    else held += `${toolText(tool, mask)}\n`
  }
  const result = await perform(
    'generate',
    { arguments: await argumentsOf(options), target: await targetInput(options), tools, seed, runs, out },
    {
      ...contextOf(options),
      ...logHooksOf(options),
      savedAs: { server, config },
      onTool: json ? undefined : onTool,
    },
  )
  await print(json ? reportJson(result) : summaryText(result, held))
  return exitCodeOf(result.verdict)
}
