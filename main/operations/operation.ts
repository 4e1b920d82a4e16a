/** An operation is one thing that a user asks of Wirescope. It is declared once, never prints, and knows no front. */
import type { z } from 'zod'
import { UserError } from '@shared/errors'
import { nearestWord } from '@shared/nearest'
import { mistakesIn } from '../util/mistakes'
import type { Context } from './context'

/** `Hooks` are the ways in which a front can follow or steer this one operation while it runs. */
export interface Operation<Input extends z.ZodObject, Result, Hooks = unknown> {
  name: string
  summary: string
  input: Input
  run(input: z.output<Input>, context: Context & Hooks): Promise<Result>
}

export function operation<Input extends z.ZodObject, Result, Hooks = unknown>(
  declared: Operation<Input, Result, Hooks>,
): Operation<Input, Result, Hooks> {
  return declared
}

/** Throws a UserError that names the mistake. Plain JavaScript has no compiler to catch a misspelt option. */
export async function parseInput<Input extends z.ZodObject>(schema: Input, given: unknown): Promise<z.output<Input>> {
  const { data, error } = await schema.safeParseAsync(given)
  if (!error) return data
  const stray = error.issues.find((issue) => issue.code === 'unrecognized_keys' && issue.path.length === 0)
  if (stray?.code !== 'unrecognized_keys') throw new UserError(mistakesIn(error))
  const [key = ''] = stray.keys
  const unused = Object.keys(schema.shape).filter((name) => !(name in Object(given)))
  throw new UserError(`There is no option "${key}". The nearest is "${nearestWord(key, unused)}".`)
}
