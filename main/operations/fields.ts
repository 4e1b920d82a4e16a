/** The fields that the inputs of several operations have. */
import { z } from 'zod'
import { UserError } from '@shared/errors'
import { syntaxProblem } from '@shared/form/draft'
import { compactJson } from '@shared/json/format'
import { isObjectText, type JsonText } from '@shared/json/text'
import type { Arguments } from '@shared/target'
import { sessionNamed } from '../session/last'
import type { AnyTarget } from './target'

export const sessionPath = z
  .string()
  .transform(sessionNamed)
  .describe('A session, another tool’s log, or "last" for the newest session.')

/** Its shape is checked by `prepareTarget`, which can say more than a union can. */
export const target = z.custom<AnyTarget>().describe('The server: a command, an address, or a saved one.')

export const flag = (description: string): z.ZodOptional<z.ZodBoolean> => z.boolean().optional().describe(description)

export const strict = flag('Has no effect: a run that takes a value on trust never passes.')
export const notifications = flag('Compares the server’s notifications too.')

export const jsonObject = z.custom<Arguments>().transform(argumentsText)

/** Arguments as the JSON text that is sent. A bigint keeps all its digits. */
export function argumentsText(args: Arguments): JsonText {
  const text = typeof args === 'string' ? args : withBigints(args)
  const problem = syntaxProblem(text) ?? (isObjectText(text) ? undefined : 'They must be a JSON object.')
  if (problem) throw new UserError(`The arguments cannot be sent. ${problem}`)
  return compactJson(text)
}

function withBigints(args: object): string {
  const mark = `bigint ${Math.random()} `
  const marked = JSON.stringify(args, (_key, value: unknown) => (typeof value === 'bigint' ? mark + value : value))
  return (marked ?? '').replace(new RegExp(`"${mark}(-?\\d+)"`, 'g'), '$1')
}
