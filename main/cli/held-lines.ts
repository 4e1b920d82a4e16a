/** A start that takes longer than this shows its output as it comes, since it may hold a prompt or an address to open. */
const LONGEST_HOLD_MS = 12_000
const MOST_HELD = 2000

/** Holds what a server says as it starts, so that the cause of a failed start can come before it. */
export class HeldLines {
  private held: string[] | undefined = []
  /** How many of the lines are of a process that has ended. */
  private earlier = 0
  private readonly timer = setTimeout(() => this.release(), LONGEST_HOLD_MS).unref()

  constructor(private readonly print: (line: string) => void) {}

  readonly show = (line: string): void => {
    if (!this.held) this.print(line)
    else if (this.held.push(line) >= MOST_HELD) this.release()
  }

  /** A server that ends at the probe is started once more. If it says as much again, that is shown only once. */
  endRun(): void {
    if (this.held?.length === this.earlier * 2) this.held.splice(0, this.earlier)
    this.earlier = this.held?.length ?? 0
  }

  release(): void {
    const lines = this.held ?? []
    clearTimeout(this.timer)
    this.held = undefined
    for (const line of lines) this.print(line)
  }
}
