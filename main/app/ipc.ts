/** The one door for the page's calls, in the main process and in the engine. Arguments are checked here. */
import type { z } from 'zod'
import { UserError } from '@shared/errors'
import type { Calls } from '@shared/ipc'
import { mistakesInForm } from '../util/mistakes'

type Schemas<Args> = { [At in keyof Args]: z.ZodType<Args[At]> }

export type Checks<Name extends keyof Calls> = Schemas<Parameters<Calls[Name]>>

const handlers = new Map<unknown, (args: unknown[]) => unknown>()

export function handle<Name extends keyof Calls>(
  name: Name,
  checks: Checks<Name>,
  handler: (...args: Parameters<Calls[Name]>) => ReturnType<Calls[Name]> | Promise<ReturnType<Calls[Name]>>,
): void {
  handlers.set(name, (args) => {
    const checked = (checks as z.ZodType[]).map((schema, at) => {
      const { data, error } = schema.safeParse(args[at])
      if (error) throw new UserError(mistakesInForm(error))
      return data
    })
    return handler(...(checked as Parameters<Calls[Name]>))
  })
}

export function dispatch(name: unknown, args: unknown): unknown {
  const handler = handlers.get(name)
  if (!handler || !Array.isArray(args)) throw new UserError(`The call ${String(name)} was refused.`)
  return handler(args)
}
