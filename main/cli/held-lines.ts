/** A start that takes longer than this shows its output as it comes, since it may hold a prompt or an address to open. */
const LONGEST_HOLD_MS = 5000
const MOST_HELD = 2000

/** Holds what a server says as it starts, so that the cause of a failed start can come before it. */
export class HeldLines {
  private held: string[] | undefined = []
  private readonly timer = setTimeout(() => this.release(), LONGEST_HOLD_MS).unref()

  constructor(private readonly print: (line: string) => void) {}

  readonly show = (line: string): void => {
    if (!this.held) this.print(line)
    else if (this.held.push(line) >= MOST_HELD) this.release()
  }

  release(): void {
    const lines = this.held ?? []
    clearTimeout(this.timer)
    this.held = undefined
    for (const line of lines) this.print(line)
  }
}
