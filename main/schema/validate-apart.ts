/** A schema that may be slow is applied in a thread of its own, so that no row waits for it. */
import { messageOf } from '@shared/errors'
import type { JsonText } from '@shared/json/text'
import type { Validation } from '@shared/presented'
import { Thread } from '../util/thread'
import { notValidated, validate } from './validate'

/** Past this much waiting text, the caller does the work itself, and so is held back. */
const MOST_WAITING = 32 * 1024 * 1024

/** This is a guess. A slow schema that it misses still runs under the time limit, but in the caller's thread. */
const mayBeSlow = (schema: JsonText): boolean => /"(?:pattern|format)/.test(schema)

const thread = new Thread<{ validate: typeof validate }>({ entry: 'validator', purpose: 'applies schemas' })
let waiting = 0

export function validateApart(schema: JsonText, value: JsonText): Validation | Promise<Validation> {
  if (!mayBeSlow(schema) || waiting > MOST_WAITING) return validate(schema, value)
  const size = schema.length + value.length
  waiting += size
  return thread
    .ask('validate', [schema, value])
    .catch((error: unknown) => notValidated(messageOf(error)))
    .finally(() => (waiting -= size))
}
