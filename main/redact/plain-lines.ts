/** Stderr comes a line to a frame, so what spans lines is looked for in the lines together. */
import { labelledByStructure } from './detect'
import { KEY_BEGINS } from './detect/shapes'

const LINES_PER_BATCH = 500
/** A table or a block that the end of a batch cuts is read again with the next. */
const LINES_KEPT = 50
const LONGEST_LINE = 4096

export class PlainLines {
  private lines: string[] = []
  private hasNew = false
  /** A private key is being printed. */
  private isInKey = false

  constructor(private readonly note: (secret: string, reason: string) => void) {}

  add(line: string): void {
    const body = this.isInKey && /(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{4}[A-Za-z0-9+/]*={0,2}$/.exec(line.trimEnd())?.[0]
    if (body) this.note(body, 'a private key')
    const isBetween = this.isInKey && /^(?:[\w-]+: .*)?$/.test(line.trim())
    this.isInKey = !line.includes('-----END') && (Boolean(body) || isBetween || KEY_BEGINS.test(line))
    this.lines.push(line.length <= LONGEST_LINE ? line : '')
    this.hasNew = true
    if (this.lines.length >= LINES_PER_BATCH) this.flush()
  }

  flush(): void {
    if (!this.hasNew) return
    const text = this.lines.join('\n')
    this.lines = this.lines.slice(-LINES_KEPT)
    this.hasNew = false
    for (const { start, end, found } of labelledByStructure(text)) this.note(text.slice(start, end), found)
  }
}
