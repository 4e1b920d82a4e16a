import { formatDuration, oneLine } from '@shared/format'
import { auditLines } from '../audit/audit-lines'
import { perform } from '../operations'
import { contextOf } from './context'
import { exitCodeOf, type ExitCode, print, say } from './output'

export async function audit(
  files: string[],
  { filter = '', csv, json }: { filter?: string; csv?: boolean; json?: boolean },
): Promise<ExitCode> {
  const { entries, problems, verdict } = await perform(
    'audit',
    { filter, sessions: files.length > 0 ? files : undefined },
    contextOf(),
  )
  for (const problem of problems) say(problem)
  if (csv || json) await print(auditLines(entries, csv ? 'csv' : 'jsonl'))
  else {
    if (entries.length === 0) say('No tool calls were found.')
    for (const { time, caller, server, tool, outcome, ms, arguments: given, hops, withheld } of entries) {
      const way = [caller, ...(hops ? ['gateway'] : []), withheld ? `breakpoint before ${server}` : server].join(' → ')
      const took = ms === undefined ? '' : formatDuration(ms)
      await print(`${oneLine(`${time}  ${outcome.padEnd(9)} ${took.padStart(7)}  ${way}  ${tool} ${given}`, 300)}\n`)
    }
  }
  return exitCodeOf(verdict)
}
