/** A schema that may be slow is applied in a thread of its own, so that no row waits for it. */
import { Worker } from 'node:worker_threads'
import { messageOf } from '@shared/errors'
import { Rpc, type RpcMessage } from '@shared/ipc/rpc'
import type { JsonText } from '@shared/json/text'
import type { Validation } from '@shared/presented'
import { installedPath } from '../util/paths'
import { validate } from './validate'

/** Past this much waiting text, the caller does the work itself, and so is held back. */
const MOST_WAITING = 32 * 1024 * 1024

/** A guess. A slow schema that it misses still runs under the time limit, only here. */
const hasPattern = (schema: JsonText): boolean => /"(?:pattern|format)/.test(schema)

let thread: Rpc | undefined
let waiting = 0

function startThread(): Rpc {
  const worker = new Worker(installedPath('out/main/validator.cjs'))
  const rpc = new Rpc((message) => worker.postMessage(message))
  worker.on('message', (message: RpcMessage) => rpc.receive(message))
  worker.on('error', (error) => ((thread = undefined), rpc.end(messageOf(error))))
  return rpc
}

export function validateApart(schema: JsonText, value: JsonText): Validation | Promise<Validation> {
  if (!hasPattern(schema) || waiting > MOST_WAITING) return validate(schema, value)
  const size = schema.length + value.length
  waiting += size
  return (thread ??= startThread()).call('validate', [schema, value]).then((answer) => {
    waiting -= size
    return 'error' in answer
      ? { problems: [], unchecked: `Not validated: ${answer.error}` }
      : (answer.value as Validation)
  })
}
