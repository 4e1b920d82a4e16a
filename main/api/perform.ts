import { type ContextOf, type InputOf, type OperationName, perform, type ResultOf } from '../operations'
import type { Context } from '../operations/context'
import type { Stoppable } from './types'

/** A library has no screen, so a warning goes where Node's own go. */
export const LIBRARY: Context = {
  warn: (message) => process.emitWarning(message, 'WirescopeWarning'),
  howToAgree: 'pass allowCommands: true',
}

/** Runs an operation with a program's options. All but `signal` are the operation's input. */
export function performWith<Name extends OperationName>(
  name: Name,
  { signal, ...input }: InputOf<Name> & Stoppable,
  hooks?: Omit<ContextOf<Name>, keyof Context>,
): Promise<ResultOf<Name>> {
  return perform(name, input as InputOf<Name>, { ...LIBRARY, ...hooks, signal } as ContextOf<Name>)
}
