/** Holds a run before a step, until the user lets it go on or it is stopped. */
export class Pause {
  /** The run stops before every step. */
  isStepwise = false
  /** The step that is being held. */
  at: number | undefined
  private release = (): void => {}

  constructor(
    private readonly signal: AbortSignal,
    private readonly onChange: () => void,
  ) {
    signal.addEventListener('abort', () => this.release())
  }

  async before(step: number, isBreakpoint = false): Promise<void> {
    if (this.signal.aborted || !(this.isStepwise || isBreakpoint)) return
    this.at = step
    this.onChange()
    await new Promise<void>((resolve) => (this.release = resolve))
    this.at = undefined
    this.onChange()
  }

  resume(isStepwise: boolean): void {
    this.isStepwise = isStepwise
    this.release()
  }
}
