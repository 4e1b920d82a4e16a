import { oneLine } from '@shared/format'
import { interruption, say } from './output'
import { Terminal } from './terminal'

export const indented = (lines: string[]): string => lines.map((line) => `  ${oneLine(line, 2000)}`).join('\n')

/** Asks whether something that a file brings with it may run. Without a terminal, the answer is no. */
export async function agrees(file: string, what: string, lines: string[]): Promise<boolean> {
  const terminal = new Terminal()
  if (!terminal.isInteractive) return false
  say(`${file} brings ${what} with it, which runs as you:\n${indented(lines)}`)
  const answer = await terminal.ask('Run it? [y/N] ', interruption()).finally(() => terminal.close())
  return /^y/i.test(answer ?? '')
}
