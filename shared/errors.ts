/** A failure whose message was written for the user, so it is shown as it is, with no stack. */
export class UserError extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

/** The system's name for a failure, such as `ENOENT`. An error from a `vm` context is no instance of our Error. */
export function codeOf(error: unknown): string | undefined {
  return typeof error === 'object' && error && 'code' in error && typeof error.code === 'string'
    ? error.code
    : undefined
}
