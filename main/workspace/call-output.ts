import { stripVTControlCharacters } from 'node:util'
import type { Frame } from '@shared/frame'
import { textIn } from '@shared/json/bytes'
import { type JsonText, member, stringAt } from '@shared/json/text'
import type { CallOutput, OutputLine } from '@shared/presented'

const MOST_LINES = 100
const LONGEST_LINE = 2000

export const lineOfFrame = ({ from, bytes }: Frame): OutputLine => ({
  source: from === 'stderr' ? 'stderr' : 'stdout',
  text: stripVTControlCharacters(textIn(bytes, 0, Math.min(bytes.length, LONGEST_LINE))),
})

export function lineOfLog(params: JsonText | undefined): OutputLine {
  const data = stringAt(params, 'data') ?? member(params, 'data') ?? ''
  return {
    source: 'log',
    level: stringAt(params, 'level')?.slice(0, 20),
    text: [stringAt(params, 'logger'), data].filter(Boolean).join(': ').slice(0, LONGEST_LINE),
  }
}

/** The last lines that a server wrote while one call ran. */
export class OutputTail {
  /** Each line is decoded only when it is shown, since few lines of a flood ever are. */
  private readonly lines: Array<() => OutputLine> = []
  private count = 0

  add(line: () => OutputLine): void {
    this.count++
    if (this.lines.push(line) >= 2 * MOST_LINES) this.lines.splice(0, MOST_LINES)
  }

  last(most = MOST_LINES): CallOutput | undefined {
    const lines = this.lines.slice(-most).map((read) => read())
    return lines.length > 0 ? { lines, earlier: this.count - lines.length } : undefined
  }
}
