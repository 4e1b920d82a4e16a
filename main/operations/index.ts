/** The table of operations. Each is loaded when it is first wanted, so that a short command starts fast. */
import type { z } from 'zod'
import type { Context } from './context'
import type { Operation } from './operation'

const OPERATIONS = {
  replay: async () => (await import('./replay')).replay,
  learn: async () => (await import('./replay')).learn,
  update: async () => (await import('./replay')).update,
  diff: async () => (await import('./diff')).diff,
  test: async () => (await import('./test')).test,
  check: async () => (await import('./check')).check,
  checkEach: async () => (await import('./check-each')).checkEach,
  generate: async () => (await import('./generate')).generate,
  audit: async () => (await import('./audit')).audit,
  export: async () => (await import('./export')).exportSession,
  mock: async () => (await import('./mock')).mock,
  sessions: async () => (await import('./saved')).sessions,
  servers: async () => (await import('./saved')).servers,
  removeServer: async () => (await import('./saved')).removeServer,
}

export type OperationName = keyof typeof OPERATIONS

type Declared<Name extends OperationName> = Awaited<ReturnType<(typeof OPERATIONS)[Name]>>

export type InputOf<Name extends OperationName> = z.input<Declared<Name>['input']>
export type ContextOf<Name extends OperationName> = Parameters<Declared<Name>['run']>[1]
export type ResultOf<Name extends OperationName> = Awaited<ReturnType<Declared<Name>['run']>>

/** Checks the input, and runs the operation. It rejects with a UserError when the operation could not begin. */
export async function perform<Name extends OperationName>(
  name: Name,
  given: InputOf<Name>,
  context: ContextOf<Name>,
): Promise<ResultOf<Name>> {
  const [{ parseInput }, loaded] = await Promise.all([import('./operation'), OPERATIONS[name]()])
  const { input, run } = loaded as unknown as Operation<z.ZodObject, ResultOf<Name>>
  return run(await parseInput(input, given), context as Context)
}
