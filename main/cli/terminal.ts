import { EventEmitter, once } from 'node:events'
import { clearLine, type Completer, createInterface, cursorTo, type Interface } from 'node:readline'
import { oneLine } from '@shared/format'
import { say } from './output'

/** Lines from stdin, typed or piped. One reader serves a shell's commands and a server's questions. */
export class Terminal {
  readonly isInteractive = process.stdin.isTTY && process.stderr.isTTY
  /** What Ctrl+C does. While a line is being edited, the terminal sends no signal for it. */
  onInterrupt = (): unknown => process.emit('SIGINT')
  completer: Completer = (line) => [[], line]
  private reader: Interface | undefined
  private readonly lines: string[] = []
  private readonly input = new EventEmitter()
  private hasEnded = false

  /** Gives undefined at the end of the input, or once `signal` has aborted. */
  async ask(prompt: string, signal: AbortSignal): Promise<string | undefined> {
    this.reader ??= this.open()
    if (this.lines.length === 0 && !this.hasEnded && !signal.aborted) {
      this.reader.setPrompt(oneLine(prompt, 300))
      if (this.isInteractive) this.reader.prompt()
      await once(this.input, 'change', { signal }).catch(() => {})
      if (this.isInteractive && this.lines.length === 0) this.abandonLine()
    }
    return signal.aborted ? undefined : this.lines.shift()
  }

  /** Writes above the line that is being typed. */
  readonly say = (message: string): void => {
    const isTyping = this.isInteractive && this.input.listenerCount('change') > 0
    if (isTyping) {
      clearLine(process.stderr, 0)
      cursorTo(process.stderr, 0)
    }
    say(message)
    if (isTyping) this.reader?.prompt(true)
  }

  close(): void {
    this.reader?.close()
  }

  private abandonLine(): void {
    if (!this.hasEnded) for (const name of ['e', 'u']) this.reader?.write(null, { ctrl: true, name })
    process.stderr.write('\n')
  }

  private open(): Interface {
    const completer: Completer = (line) => this.completer(line)
    const output = this.isInteractive ? process.stderr : undefined
    return createInterface({ input: process.stdin, output, completer, crlfDelay: Infinity, historySize: 500 })
      .on('line', (line) => {
        this.lines.push(line)
        this.input.emit('change')
      })
      .on('close', () => {
        this.hasEnded = true
        this.input.emit('change')
      })
      .on('SIGINT', () => this.onInterrupt())
  }
}
