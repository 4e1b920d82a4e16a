/** A failure whose message was written for the user, so it is shown as it is, with no stack. */
export class UserError extends Error {}

/** A text that cannot be parsed. Lines and columns count from 1. */
export class SyntaxFault extends UserError {
  constructor(
    message: string,
    readonly line: number,
    readonly column: number,
  ) {
    super(message)
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

/** The system's name for a failure, such as `ENOENT`. An error from a `vm` context is not an instance of our Error. */
export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null | undefined)?.code
  return typeof code === 'string' ? code : undefined
}
